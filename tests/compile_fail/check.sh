#!/usr/bin/env bash
# usage: check.sh INCLUDE_DIR FILE
# With -DWRONG, both compilers must reject FILE and print each of its "// expect:" lines; g++ must do so in one
# error of at most 15 lines. Without it the file is its own twin, which the build compiles.
set -u
for compiler in g++-12 clang++-19; do
  command -v "$compiler" >/dev/null || exit 77
  if output=$(LC_ALL=C "$compiler" -std=c++20 -fsyntax-only -DWRONG -I"$1" "$2" 2>&1); then
    echo "$compiler accepted $2"
    exit 1
  fi
  echo "$output"
  while IFS= read -r expected; do
    grep -qF -- "$expected" <<<"${output//tenon::/}" || { echo "$compiler did not print: $expected"; exit 1; }
  done < <(sed -n 's|^// expect: ||p' "$2")
  if [[ $compiler == g++-12 ]] && (($(grep -c 'error:' <<<"$output") != 1 || $(wc -l <<<"$output") > 15)); then
    echo "g++ printed more than one error, or more than 15 lines"
    exit 1
  fi
done
