#!/usr/bin/env bash
# usage: install_tool.sh v1
# VNN-COMP's first script: installs what Tenon needs, and builds it.
set -euo pipefail
[[ ${1:-} == v1 ]] || { echo "usage: install_tool.sh v1" >&2; exit 2; }
"$(dirname "$0")/../../dev" tenon --version
