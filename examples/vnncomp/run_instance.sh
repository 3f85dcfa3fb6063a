#!/usr/bin/env bash
# usage: run_instance.sh v1 CATEGORY NETWORK PROPERTY RESULT SECONDS
# VNN-COMP's third script: writes the verdict and any witness to RESULT.
set -euo pipefail
[[ $# == 6 && $1 == v1 ]] || { echo "usage: run_instance.sh v1 CATEGORY NETWORK PROPERTY RESULT SECONDS" >&2; exit 2; }
"${TENON:-$(dirname "$0")/../../build/lib/cli/tenon}" verify "$3" "$4" --result "$5" --timeout "$6" || echo error >"$5"
