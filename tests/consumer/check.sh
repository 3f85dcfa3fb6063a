#!/usr/bin/env bash
# usage: check.sh INCLUDE_DIR LIBRARY FILE FLAG...
# Builds FILE as a user would, with each compiler and these flags, and runs it. LIBRARY may be "none".
set -eu
include=$1 library=$2 file=$3
shift 3
link=()
[[ $library == none ]] || link=("$(realpath "$library")" "-Wl,-rpath,$(dirname "$(realpath "$library")")")
program=$(mktemp)
trap 'rm -f "$program"' EXIT
for compiler in g++-12 clang++-19; do
  command -v "$compiler" >/dev/null || exit 77
  "$compiler" -std=c++20 -Wall -Wextra -Wconversion -Werror -I"$include" "$@" "$file" "${link[@]}" -o "$program"
  "$program"
  if "$compiler" -std=c++20 -ffast-math -E -I"$include" "$file" >/dev/null 2>&1; then
    echo "$compiler: -ffast-math was not refused"
    exit 1
  fi
done
