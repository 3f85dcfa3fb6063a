"""Time Tenon beside each peer that this Python can import, and print the ratios.

Tenon and the peers take turns, and each figure is the least of the rounds' medians. With ONNXRUNTIME set to the prefix
of its C++ package, that interface is timed too. INFERENCE_PEERS lists more programs that print rows as
timing.hpp does. CASES keeps only the cases whose names hold it.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SHARED = Path(os.environ.get("TENON_SHARED", ROOT.parent / "shared"))
COMPILER = [os.environ.get("CXX", "g++"), "-std=c++20", "-O2"]

# The floating-point operations in the products of one training step.
FLOPS = {"quickstart": 448, "mlp": 155e6, "cnn": 453e6, "transformer": 2617e6, "pinn": 52e6, "certified": 910e6}
NETWORKS = [
    "acasxu/ACASXU_run2a_1_1_batch_2000",
    "mnistfc/mnist-net_256x4",
    "oval21/cifar_base_kw",
    "cifar10_resnet/resnet_2b",
    "eran/ffnnSIGMOID__Point_6x200",
]

Command = Sequence[str | Path]
Rows = list[tuple[str, str, float]]  # engine, case, microseconds
Source = Callable[[], Rows]


def printing(command: Command) -> Source:
    """The rows that a program prints."""

    def rows() -> Rows:
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        return [(engine, case, float(number)) for engine, case, number, *_ in map(str.split, lines)]

    return rows


def process(engine: str, case: str, command: Command, repeats: int = 1) -> Source:
    """The time of a whole process."""

    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return (time.perf_counter() - start) * 1e6

    return lambda: [(engine, case, statistics.median(once() for _ in range(repeats)))]


def peer(modules: str, script: Path, *arguments: str | Path) -> list[Source]:
    missing = [name for name in modules.split() if not find_spec(name)] + ([] if script.exists() else [str(script)])
    if missing:
        print(f"A peer is left out: it needs {', '.join(missing)}.", file=sys.stderr)
    return [] if missing else [printing([sys.executable, "-B", script, *arguments])]


class Sections:
    """Each method gives the sources of one table."""

    def __init__(self, build: Path, scratch: Path) -> None:
        self._build = build
        self._scratch = scratch

    def _own(self, program: str, *arguments: str | Path) -> Source:
        return printing([self._build / "tests/bench" / program, *arguments])

    def _built(self, source: str, *flags: str) -> Path:
        program = self._scratch / Path(source).stem
        subprocess.run([*COMPILER, HERE / source, "-o", program, *flags], check=True)
        return program

    def training(self) -> list[Source]:
        script = SHARED / "peers/train.py"
        names = [name for name in FLOPS if name != "certified" and os.environ.get("CASES", "") in name]
        engines = ("torch", "torch"), ("torch-compile", "torch"), ("jax", "jax optax")
        peak = printing([self._built("peak.cpp", "-march=native", "-ffp-contract=fast")])
        peers = [source for engine, modules in engines for source in peer(modules, script, engine, *names)]
        return [peak, self._own("train_step"), *peers]

    def certified(self) -> list[Source]:
        return [self._own("certified", "0.5"), *peer("torch", HERE / "certified.py", "0.5")]

    def inference(self) -> list[Source]:
        files = [file for name in NETWORKS if (file := SHARED / f"data/vnncomp/{name}.onnx").exists()]
        own = self._own("inference", self._scratch, *files)
        own()
        emitted = self._built("emitted.cpp", "-march=native", f"-I{ROOT / 'include'}", f"-I{self._scratch}")
        sources = [own, printing([emitted]), *peer("onnxruntime", HERE / "peers/wide.py", "inference", *files)]
        if prefix := os.environ.get("ONNXRUNTIME"):
            headers = next(Path(prefix).rglob("onnxruntime_cxx_api.h")).parent
            flags = f"-I{headers}", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lonnxruntime"
            sources.append(printing([self._built("peers/onnxruntime.cpp", *flags), *files]))
        sources += [printing([program]) for program in os.environ.get("INFERENCE_PEERS", "").split()]
        return sources

    def eager(self) -> list[Source]:
        return [self._own("eager"), *peer("torch numpy", HERE / "peers/wide.py", "eager")]

    def layers(self) -> list[Source]:
        return [self._own("layers"), *peer("torch numpy", HERE / "peers/wide.py", "layers")]

    def avx2(self) -> list[Source]:
        limits = "ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "MKL_ENABLE_INSTRUCTIONS=AVX2"
        limited = printing(["env", *limits, sys.executable, "-B", HERE / "peers/wide.py", "layers"])
        return [self._own("layers", "avx2"), *([limited] if find_spec("torch") else [])]

    def loading(self) -> list[Source]:
        sources = [process("tenon", "start-up", [self._build / "lib/cli/tenon", "--help"], 9)]
        for make in peer("numpy onnx safetensors", HERE / "peers/wide.py", "make-files", self._scratch):
            make()
            sources += [
                process("numpy", "start-up", [sys.executable, "-c", "import numpy"], 3),
                self._own("loading", self._scratch),
                *peer("torch onnxruntime", HERE / "peers/wide.py", "loading", self._scratch),
            ]
        return sources

    def certificates(self) -> list[Source]:
        return [self._own("certificates")]

    def compiling(self) -> list[Source]:
        def compiled(engine: str, case: str, source: Path, *folders: Path) -> Source:
            flags = [f"-I{folder}" for folder in folders]
            return process(engine, case, [*COMPILER, *flags, "-c", source, "-o", self._scratch / "object.o"])

        sources = [
            compiled("tenon", "quickstart", ROOT / "examples/quickstart.cpp", ROOT / "include"),
            compiled("tenon", "50-layers", HERE / "deep_model.cpp", ROOT / "include"),
        ]
        if (torch := find_spec("torch")) and torch.origin:
            headers = Path(torch.origin).parent / "include"
            folders = headers, headers / "torch/csrc/api/include"
            sources.append(compiled("libtorch", "quickstart", HERE / "peers/quickstart.cpp", *folders))
        return sources


def spelled(microseconds: float) -> str:
    unit, scale = next(pair for pair in (("s", 1e6), ("ms", 1e3), ("µs", 1), ("ns", 0)) if microseconds >= pair[1])
    return f"{microseconds / (scale or 1e-3):.3g} {unit}"


def print_table(title: str, rows: Rows) -> None:
    peak = max((number for engine, _, number in rows if engine == "peak"), default=0) * len(os.sched_getaffinity(0))
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for engine, case, number in rows:
        if engine != "peak":
            times[case][engine] = min(number, times[case].get(engine, number))
    engines = list(dict.fromkeys(engine for row in times.values() for engine in row))
    table = [[title, *engines, "over the fastest", *([f"of {peak:.0f} GFLOP/s"] if peak else [])]]
    ratios = []
    for case, row in times.items():
        peers = [number for engine, number in row.items() if engine != "tenon"]
        ratios += [min(peers) / row["tenon"]] if peers else []
        cells = [spelled(row[engine]) if engine in row else "" for engine in engines]
        share = [f"{FLOPS[case] / row['tenon'] / 1e3 / peak:.0%}"] if peak else []
        table.append([case, *cells, f"{ratios[-1]:.2f}×" if peers else "", *share])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *cells in table:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    if len(ratios) > 1:
        slower = sum(ratio < 1 for ratio in ratios)
        print(f"Geometric mean {statistics.geometric_mean(ratios):.2f}×; slower in {slower} of {len(ratios)}.")
    print(flush=True)


def main() -> None:
    names = [name for name in vars(Sections) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("sections", nargs="*", metavar="section", help=f"any of: {' '.join(names)}")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.sections) - set(names):
        parser.error(f"there is no section {', '.join(unknown)}; choose from {', '.join(names)}")
    for variable in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(variable, None)
    for name in arguments.sections or names:
        with tempfile.TemporaryDirectory(dir=arguments.build) as scratch:
            sources = getattr(Sections(arguments.build.resolve(), Path(scratch).resolve()), name)()
            print_table(name, [row for _ in range(arguments.rounds) for source in sources for row in source()])


if __name__ == "__main__":
    main()
