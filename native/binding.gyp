{
  "targets": [
    {
      "target_name": "tidings",
      "sources": ["<!@(sh units.sh)"],
      "include_dirs": [".", "<!(node -p \"path.dirname(require.resolve('node-addon-api'))\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_DISABLE_DEPRECATED"],
      "cflags!": ["-fno-exceptions"],
      "cflags_cc!": ["-fno-exceptions", "-std=gnu++17"],
      "cflags_cc": ["-std=c++20", "-fexceptions", "-fvisibility=hidden", "-Wall", "-Wextra"],
      "conditions": [["OS=='linux'", {"libraries": ["-ldl"]}], ["OS=='mac'", {"libraries": ["-liconv"]}]],
      "xcode_settings": {
        "CLANG_CXX_LANGUAGE_STANDARD": "c++20",
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "GCC_SYMBOLS_PRIVATE_EXTERN": "YES",
        "MACOSX_DEPLOYMENT_TARGET": "13.3"
      }
    },
    {
      "target_name": "tidings-rnews",
      "type": "executable",
      "sources": ["rnews/json_value.cc", "rnews/main.cc", "rnews/report.cc", "rnews/request.cc", "rnews/response.cc"],
      "include_dirs": ["."],
      "cflags!": ["-fno-exceptions"],
      "cflags_cc!": ["-fno-exceptions", "-std=gnu++17"],
      "cflags_cc": ["-std=c++20", "-fexceptions", "-Wall", "-Wextra"],
      "ldflags!": ["-rdynamic"],
      "conditions": [["OS=='linux'", {"ldflags": ["-Wl,--gc-sections", "-Wl,--as-needed", "<!@(sh rnews/link-flags.sh)"]}]],
      "xcode_settings": {
        "CLANG_CXX_LANGUAGE_STANDARD": "c++20",
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "MACOSX_DEPLOYMENT_TARGET": "13.3"
      }
    }
  ]
}
