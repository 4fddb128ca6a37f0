#!/bin/sh
# Writes a translation unit for each folder of the addon, and prints their names. Most of the compiler's time goes
# on the standard headers, so this builds much sooner, and lets it inline across a folder's files.
set -eu
mkdir -p build/units
for folder in */; do
  case $folder in build/ | rnews/) continue ;; esac
  unit=build/units/${folder%/}.cc
  text=$(printf '#include "%s"\n' "$folder"*.cc)
  [ "$text" = "$(cat "$unit" 2>/dev/null)" ] || echo "$text" >"$unit"
  echo "$unit"
done
