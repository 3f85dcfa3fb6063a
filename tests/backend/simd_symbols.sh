#!/usr/bin/env bash
# usage: simd_symbols.sh ARCHIVE...
# The linker keeps one copy of an inline function. If that came from a file built for AVX-512, other processors would
# crash, so each SIMD archive may define only functions of its own Highway namespace.
set -euo pipefail
symbols=$(nm --demangle --defined-only "$@")
grep -q 'tenon::backend::cpu::portable' <<<"$symbols"
! grep -E ' [WT] ' <<<"$symbols" | grep -vE 'N_(AVX|NEON|SCALAR)'
