#!/usr/bin/env bash
# usage: bounds.sh BUILD_DIR
# Times `tenon bound` on five VNN-COMP instances, and then auto_LiRPA on the same, if $PYTHON can import it.
set -euo pipefail
shared=${TENON_SHARED:-../shared}
python=${PYTHON:-python3}
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
[[ -d $shared/data/vnncomp ]] || { echo "bounds are left out: they need $shared/data/vnncomp" >&2; exit 0; }
"$python" -c 'import auto_LiRPA' 2>/dev/null || python=

printf '%-16s %-12s %12s %10s %12s %10s %8s %8s\n' folder method 'Tenon us' width 'peer us' width speed-up widths
while read -r folder network property; do
  files=("$shared/data/vnncomp/$folder/$network" "$shared/data/vnncomp/$folder/$property")
  for run in 'ibp IBP 5000' 'crown CROWN 100' 'alpha-crown alpha-CROWN 5'; do
    read -r method peer_method repeat <<<"$run"
    own=$("$1/lib/cli/tenon" bound "${files[@]}" --method "$method" --repeat "$repeat" --json |
      jq -r '"\(.microseconds) \(((.upper | add) - (.lower | add)) / (.lower | length))"')
    peer=${python:+$("$python" -B "$shared/peers/bounds.py" "${files[@]}" "$peer_method" 2>/dev/null | tail -n 1 | cut -d' ' -f2-)}
    awk '{ printf "%-16s %-12s %12.1f %10.4g", $1, $2, $3, $4
           if (NF > 4) printf " %12.1f %10.4g %8.1f %8.3f", $5, $6, $5 / $3, $4 / $6
           print "" }' <<<"$folder $method $own $peer"
  done
done <<'ROWS'
acasxu ACASXU_run2a_1_1_batch_2000.onnx prop_3.vnnlib
mnistfc mnist-net_256x4.onnx prop_0_0.03.vnnlib.gz
oval21 cifar_base_kw.onnx cifar_base_kw-img4549-eps0.00392156862745098.vnnlib.gz
cifar10_resnet resnet_2b.onnx resnet2b_prop_0_eps_0.008.vnnlib.gz
eran ffnnSIGMOID__Point_6x200.onnx mnist_spec_idx_7167_eps_0.01200.vnnlib.gz
ROWS
