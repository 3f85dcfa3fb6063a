#!/usr/bin/env bash
# usage: check.sh LIBRARY
# Compiles every C++ snippet of the manual, as one file. A snippet sees the earlier ones of its page, and the names in
# given.hpp. One that begins with a declaration of a type stands outside any function. The README's program is run too.
set -euo pipefail
library=$(realpath "$1")
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

awk '
  function finish_page() { if (page != "") print "namespace " page " {\n" outside "void snippets() {\n" inside ends "}}" }
  FNR == 1 { finish_page(); page = FILENAME; sub(/.*\//, "", page); gsub(/[^a-z]/, "_", page); outside = inside = ends = "" }
  /^```$/ && text != "" {
    if (declares) outside = outside text; else { inside = inside "{\n" text; ends = ends "}" }
    text = ""
  }
  text != "" { if (FNR == first) declares = /^(template|struct) /; if (/^#include/) text = text "\n"; else text = text $0 "\n" }
  /^```cpp$/ { first = FNR + 1; text = "#line " first " \"" FILENAME "\"\n" }
  END { finish_page() }' docs/*.md >"$work/manual.cpp"

# The headers that the snippets take as emitted.
c++ -std=c++20 -Iinclude tests/docs/emit_given.cpp "$library" -Wl,-rpath,"${library%/*}" -o "$work/emit"
(cd "$work" && ./emit)
c++ -std=c++20 -fsyntax-only -Iinclude -I"$work" -include tests/docs/given.hpp "$work/manual.cpp"

# The README shows a program, what it prints, and the error from one change to it.
block() { awk -v kind="$1" -v n="$2" '/^```/ { on = $0 == "```" kind && ++seen == n; next } on' README.md; }
block cpp 1 >"$work/readme.cpp"
c++ -std=c++20 -Wall -Wextra -Werror -Iinclude "$work/readme.cpp" "$library" -Wl,-rpath,"${library%/*}" -o "$work/readme"
diff <(block text 1) <(cd "$work" && ./readme)
error=$(sed 's/Linear<8, 1>/Linear<9, 1>/' "$work/readme.cpp" | g++-12 -std=c++20 -fsyntax-only -Iinclude -xc++ - 2>&1 || true)
grep -qF -- "$(block text 2)" <<<"${error//tenon::/}"
