#!/usr/bin/env bash
# usage: check.sh WRITE_CASES host|aarch64|cortex-m4f
# Builds the emitted headers as firmware is built, and runs them.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" "$work" "$2"
cd "$work"
flags=(-std=c++20 -fno-exceptions -fno-rtti -ffp-contract=fast -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
  -I"$here/../../include" -I. "$here/run_cases.cpp" -o cases)

if [[ $2 == host ]]; then
  for compiler in 'g++-12 -O2 -march=native' 'clang++-19 -O0' 'clang++-19 -O1 -march=native'; do
    command -v "${compiler%% *}" >/dev/null || exit 77
    $compiler "${flags[@]}"
    ./cases
    if nm -uC cases | grep -E 'operator new|malloc|printf|abort'; then exit 1; fi
  done
elif [[ $2 == aarch64 ]]; then
  aarch64-linux-gnu-g++ -O2 -static -Wno-psabi "${flags[@]}"
  qemu-aarch64 cases
else
  for level in -O0 -Os -O2; do
    arm-none-eabi-g++ $level -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -Wno-psabi "${flags[@]}" "$here/board.cpp" \
      -nostartfiles -Wl,--entry=reset,--section-start=.vectors=0,--defsym=stack_top=0x20400000
    timeout 120 qemu-system-arm -machine mps2-an386 -display none -semihosting -kernel cases
  done
fi
