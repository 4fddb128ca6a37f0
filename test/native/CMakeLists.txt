cmake_minimum_required(VERSION 3.20)
project(tidings_native_tests CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined")

find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)

# Gives the target every source beneath `top`, but for the folders that `except` matches.
# A folder is compiled as one unit, since most of the time goes on the standard headers.
function(add_sources_by_folder target top except)
  file(GLOB_RECURSE sources RELATIVE ${top} CONFIGURE_DEPENDS ${top}/*.cc)
  list(FILTER sources EXCLUDE REGEX "^(${except})/")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    get_filename_component(folder ${target}/${source} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    target_sources(${target} PRIVATE ${top}/${source})
    set_source_files_properties(${top}/${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

get_filename_component(root ../.. ABSOLUTE)

add_library(core OBJECT)
add_sources_by_folder(core ${root}/native "addon|build|rnews")
target_include_directories(core PUBLIC ${root}/native)
target_compile_definitions(core PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(core PUBLIC -g1 -Wall -Wextra -Wno-missing-field-initializers PRIVATE -O1 -Wconversion)

add_executable(native_tests)
add_sources_by_folder(native_tests ${root}/test/native "build[^/]*")
target_include_directories(native_tests PRIVATE ${root}/test/native)
target_link_libraries(native_tests core GTest::gtest_main ZLIB::ZLIB OpenSSL::SSL Threads::Threads ${CMAKE_DL_LIBS})

if(SANITIZE)
  target_compile_options(core PUBLIC -fsanitize=${SANITIZE} -fno-sanitize-recover=all)
  target_link_options(native_tests PRIVATE -fsanitize=${SANITIZE})
endif()
if(SANITIZE MATCHES fuzzer)
  add_executable(fuzzer ../fuzz/targets.cc)
  target_include_directories(fuzzer PRIVATE ${root}/test/native)
  target_link_libraries(fuzzer core ZLIB::ZLIB OpenSSL::SSL Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
