#!/bin/sh
# Prints the flags that put the C++ library inside the program, if this system has it in that form.
# Loading the shared one would take longer than all else that the program does.
for library in libstdc++.a libgcc_eh.a; do
  [ -f "$(${CXX:-c++} -print-file-name=$library)" ] || exit 0
done
echo -static-libstdc++ -static-libgcc
