#!/usr/bin/env bash
# usage: headers.sh INCLUDE_DIR
# Each public header compiles alone, and without a warning. One that another includes first is tried through that one.
set -euo pipefail
cd "$1"
comm -23 <(find tenon -name '*.hpp' | sort) <(grep -rhm 1 '^#include' tenon | cut -d '"' -f 2 | sort) |
  xargs -P "$(nproc)" -I{} c++ -std=c++20 -Wall -Wextra -Wconversion -Werror -fsyntax-only -I. -include {} -xc++ /dev/null
