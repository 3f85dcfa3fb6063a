#!/usr/bin/env bash
# Builds the kernel tests for AArch64 in build-aarch64/, runs them under qemu-user, and compares with build/.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD/build-aarch64/root
libraries=$root/usr/lib/aarch64-linux-gnu

# Debian's arm64 libraries are unpacked there too, so that the system keeps its one architecture.
if [[ ! -f build-aarch64/build.ninja ]]; then
  mkdir -p "$root/apt/partial"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$root/apt"
    -o Dir::State::status=/dev/null -o Dir::Cache="$root/apt")
  "${apt[@]}" update
  (cd "$root/apt" && "${apt[@]}" download libhwy{-dev,1} libfmt{-dev,9} libgmp{-dev,10,xx4ldbl} libmpfr{-dev,6} \
    libssl{-dev,3} zlib1g{-dev,} libcsv{-dev,3} libstb{-dev,0} libonnx{-dev,1} libprotobuf{-dev,32})
  for package in "$root"/apt/*.deb; do dpkg -x "$package" "$root"; done
  cat >"$root/cross.ini" <<TEXT
[binaries]
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[properties]
pkg_config_libdir = ['$libraries/pkgconfig', '/usr/share/pkgconfig']
[built-in options]
cpp_args = ['-Wno-psabi', '-isystem$root/usr/include/aarch64-linux-gnu']
cpp_link_args = ['-L$libraries']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
TEXT
  meson setup build-aarch64 --cross-file "$root/cross.ini" -Doptimization=1
fi
ninja -C build-aarch64 tests/alone_{plan,threads}

emulate() { qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" "$@"; }
emulate build-aarch64/tests/alone_plan
there=$(emulate build-aarch64/tests/alone_threads | grep -o 'digest [0-9]*')
here=$(build/tests/nn_threads | grep -o 'digest [0-9]*')
echo "a transformer's gradient has $here here, and $there on AArch64"
[[ $here == "$there" ]]
