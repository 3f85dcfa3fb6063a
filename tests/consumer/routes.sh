#!/usr/bin/env bash
# usage: routes.sh BUILD_DIR installed|git|dist
# Builds and runs project/ outside the checkout, with Tenon brought in by one route. A subproject takes its objects from
# BUILD_DIR, where its source is the same, unless TENON_REBUILD is set.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
export TENON_BUILD=$1 TENON_SOURCE=$here/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/project" "$work"
cd "$work/project"

if [[ $2 == installed ]]; then
  command -v cmake >/dev/null || exit 77
  meson install -C "$TENON_BUILD" --no-rebuild --quiet --destdir "$work/root"
  pc=$(find "$work/root" -name tenon.pc)
  prefix=$work/root$(pkg-config --variable=prefix "$pc")
  read -ra flags < <(pkg-config --define-variable=prefix="$prefix" --cflags --libs "$pc")
  c++ -std=c++20 -Wall -Wextra -Wconversion -Werror main.cpp graph.cpp "${flags[@]}" -o consumer
  LD_LIBRARY_PATH=${pc%/*/*} ./consumer
  cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build build
  build/consumer
  exit
fi

# A repository of the working tree, so that edits count before they are committed.
git -C "$TENON_SOURCE" rev-parse --git-dir >/dev/null 2>&1 || exit 77
git init -q -b main "$work/tenon"
git -C "$TENON_SOURCE" ls-files -zco --exclude-standard |
  tar -C "$TENON_SOURCE" --null --ignore-failed-read -cT - | tar -C "$work/tenon" -x
git -C "$work/tenon" add .
git -C "$work/tenon" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Snapshot

mkdir subprojects
if [[ $2 == git ]]; then
  printf '[wrap-git]\nurl = file://%s\nrevision = main\n' "$work/tenon" >subprojects/tenon.wrap
else
  meson setup "$work/dist" "$work/tenon" -Ddeveloper=false
  meson dist -C "$work/dist" --no-tests --formats gztar
  mv "$work/dist/meson-dist" subprojects/packagefiles
  archive=$(basename subprojects/packagefiles/*.tar.gz)
  printf '[wrap-file]\ndirectory = %s\nsource_filename = %s\n' "${archive%.tar.gz}" "$archive" >subprojects/tenon.wrap
fi
[[ -n ${TENON_REBUILD:-} ]] || export CXX="$here/reuse.sh c++"
meson setup build --force-fallback-for=tenon
for folder in include lib; do diff -r "$TENON_SOURCE/$folder" subprojects/tenon*/"$folder"; done
ninja -C build consumer
build/consumer
