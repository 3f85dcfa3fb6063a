#!/usr/bin/env bash
# usage: prepare_instance.sh v1 CATEGORY NETWORK PROPERTY
# VNN-COMP's second script. Nothing needs preparing; it fails, and so skips the instance, if the network cannot be read.
set -euo pipefail
[[ $# == 4 && $1 == v1 ]] || { echo "usage: prepare_instance.sh v1 CATEGORY NETWORK PROPERTY" >&2; exit 2; }
"${TENON:-$(dirname "$0")/../../build/lib/cli/tenon}" info "$3" >/dev/null
