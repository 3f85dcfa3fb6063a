#!/usr/bin/env bash
# usage: run.sh BUILD_DIR SECONDS [READER...]
# Fuzzes the readers side by side. Inputs, logs and findings stay in BUILD_DIR/fuzz.
set -euo pipefail
build=$(realpath "$1") seconds=$2
shift 2
python3 -B "$(dirname "$0")/seeds.py" "$build/lib/cli/tenon" "$build/fuzz" >/dev/null
cd "$build/fuzz"
(($#)) || set -- */
declare -A jobs
for reader in "${@%/}"; do
  TMPDIR=/dev/shm TENON_READER=$reader "$build/tests/fuzz/readers" "$reader" -max_total_time="$seconds" -max_len=8192 -timeout=120 \
    -rss_limit_mb=4096 -artifact_prefix="$reader-" >"$reader.log" 2>&1 &
  jobs[$reader]=$!
done
status=0
for reader in "${!jobs[@]}"; do
  wait "${jobs[$reader]}" || { status=1; echo "$reader: FAILED, see $PWD/$reader.log"; }
  sed -n "s/^Done /$reader: /p" "$reader.log"
done
exit "$status"
