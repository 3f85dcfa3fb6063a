"""Runs `tenon verify` on VNN-COMP instances, a process each. It confirms each witness and checks each proof.

usage: verify.py TENON TIMEOUT FOLDER... [-- FLAG...]
"""

import csv
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from witness import is_witness


def timed(*command: object) -> tuple[str, float]:
    start = time.perf_counter()
    printed = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False).stdout
    return printed or "error", time.perf_counter() - start


def run_folder(tenon: str, timeout: str, folder: Path, flags: list[str], proof: Path) -> int:
    """Prints a line for the folder, and returns the number of faults."""
    counts: Counter[str] = Counter()
    searching = checking = slowest = overrun = largest = 0.0
    for network, specification, _, known, *_ in csv.reader((folder / "instances.csv").read_text().splitlines()):
        files = folder / network, folder / specification
        printed, seconds = timed(tenon, "verify", *files, "--timeout", timeout, "--proof", proof, *flags)
        verdict = printed.split()[0]
        sound = verdict != "error" and {verdict, known} != {"sat", "unsat"}
        if verdict == "sat":
            sound &= is_witness(*files, printed)
        if verdict == "unsat":
            checked, spent = timed(tenon, "check", *files, proof)
            sound &= checked.startswith("accepted")
            checking, largest = checking + spent, max(largest, proof.stat().st_size)
        if verdict in ("sat", "unsat"):
            searching, slowest = searching + seconds, max(slowest, seconds)
        overrun = max(overrun, seconds - float(timeout))
        counts[verdict if sound else "WRONG"] += 1
        print(network, specification, known, verdict if sound else "WRONG", f"{seconds:.2f}", file=sys.stderr)
    print(
        f"{folder.name}: {dict(sorted(counts.items()))}; decided in {searching:.1f} s, the slowest in {slowest:.2f} s;",
        f"checked in {checking:.1f} s; largest proof {largest / 1e6:.2f} MB;",
        f"past the timeout by {overrun:.2f} s at most",
        flush=True,
    )
    return counts["WRONG"]


def main() -> int:
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    tenon, timeout, *folders = sys.argv[1:end]
    with tempfile.TemporaryDirectory() as scratch:
        return sum(
            run_folder(tenon, timeout, Path(name), sys.argv[end + 1 :], Path(scratch) / "proof") for name in folders
        )


if __name__ == "__main__":
    sys.exit(main())
