#!/usr/bin/env bash
# usage: compare.sh BUILD_DIR
# Times Tenon's training steps, then the same workloads in each peer that $PYTHON (default python3) can import.
set -euo pipefail
peers=${TENON_SHARED:-../shared}/peers/train.py
python=${PYTHON:-python3}
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

times=$("$1/tests/bench/train_step")
mapfile -t workloads < <(cut -d' ' -f2 <<<"$times")
for engine in torch jax; do
  if [[ -f $peers ]] && "$python" -c "import $engine" 2>/dev/null; then
    times+=$'\n'$("$python" -B "$peers" "$engine" "${workloads[@]}")
  else
    echo "$engine is left out: it needs $peers, and its module in $python" >&2
  fi
done
awk 'BEGIN { printf "%-12s %-8s %12s %14s\n", "workload", "engine", "us a step", "times Tenon" }
     $1 == "tenon" { own[$2] = $3 }
     { printf "%-12s %-8s %12.2f %14.2f\n", $2, $1, $3, $3 / own[$2] | "sort -s -k1,1" }' <<<"$times"
