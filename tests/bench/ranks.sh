#!/usr/bin/env bash
# usage: ranks.sh BUILD_DIR
# Times the CNN step and the hardest unsat ACAS Xu instance on one and two ranks of one thread each.
set -euo pipefail
acas=${TENON_SHARED:-../shared}/data/vnncomp/acasxu
for _ in 1 2 3 4 5; do
  for ranks in 1 2; do
    mpirun -n $ranks "$1/tests/bench/ranks" | cut -d ';' -f 1,2 | sed "s/^/$ranks: /"
    [[ -d $acas ]] || continue
    TIMEFORMAT="$ranks: the whole process takes %R s"
    time mpirun -n $ranks "$1/lib/cli/tenon" verify "$acas/ACASXU_run2a_3_3_batch_2000.onnx" "$acas/prop_2.vnnlib" \
      --threads 1 --json | sed "s/^/$ranks: /"
  done
done
