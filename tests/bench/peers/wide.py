"""The peers' side of the benchmarks beside this folder. Prints: engine case microseconds.

usage: wide.py eager | layers | inference NET... | make-files FOLDER | loading FOLDER
"""

import gzip
import os
import statistics
import struct
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np

rng = np.random.default_rng(0)


def report(engine: str, name: str, call: Callable[[], object]) -> None:
    """Times a call as timing.hpp does."""
    if os.environ.get("CASES", "") not in name:
        return

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) * 1e6

    sample(1)
    calls = 1
    while sample(calls) < 100:
        calls *= 2
    times: list[float] = []
    while sum(times) < 50_000 or len(times) < 5:
        times.append(sample(calls))
    print(engine, name, statistics.median(times) / calls, flush=True)


def operations(library: Any, dtype: str, rows: int, width: int) -> None:  # noqa: ANN401
    shapes = (rows, width), (rows, width), (width, width), (width,), (7, rows, 37)
    x, y, w, v, heads = (library.asarray(rng.uniform(-1, 1, shape).astype(dtype)) for shape in shapes)

    def softmax() -> object:
        powers = np.exp(x - x.max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True)

    calls = {
        "add": lambda: x + y,
        "tanh": lambda: library.tanh(x),
        "sum": x.sum,
        "sum-columns": lambda: x.sum(0),
        "softmax": softmax if library is np else lambda: x.softmax(1),
        "transpose": lambda: x.T.copy() if library is np else x.T.contiguous(),
        "matmul": lambda: x @ w,
        "matvec": lambda: w @ v,
        "einsum": lambda: library.einsum("hqd,hkd->hqk", heads, heads),
    }
    for name, call in calls.items():
        report(library.__name__, f"{name}/{dtype}/{rows}x{width}", call)


def model_calls(width: int) -> None:
    import torch
    from torch import func, nn

    model = nn.Sequential(nn.Linear(width, 100), nn.Tanh(), nn.Linear(100, width)).requires_grad_(False)
    x = torch.rand(width)
    w1, b1, w2, b2, row = (tensor.numpy() for tensor in (*model.parameters(), x))
    report("torch", f"model/{width}", lambda: model(x))
    report("numpy", f"model/{width}", lambda: w2 @ np.tanh(w1 @ row + b1) + b2)
    report("torch", f"jacobian/{width}", partial(func.jacrev(model), x))
    report("torch", f"hessian/{width}", partial(func.hessian(lambda at: model(at).square().sum()), x))


def eager() -> None:
    import torch

    for library, dtype, size in product((torch, np), ("float32", "float64"), ((7, 37), (512, 1000))):
        operations(library, dtype, *size)
    for width in 37, 1000:
        model_calls(width)


def layers() -> None:
    import torch
    from torch import nn

    def forward(layer: nn.Module, x: torch.Tensor) -> torch.Tensor:
        y = layer(x, x, x, need_weights=False) if isinstance(layer, nn.MultiheadAttention) else layer(x)
        return y[0] if isinstance(y, tuple) else y

    def backward(layer: nn.Module, x: torch.Tensor, wanted: list[torch.Tensor]) -> object:
        y = forward(layer, x)
        return torch.autograd.grad(y, wanted, y.detach())

    cases = {
        "linear-37": (nn.Linear(100, 37), [100]),
        "linear-1000": (nn.Linear(1000, 1000), [1000]),
        "linear-float64": (nn.Linear(1000, 100).double(), [1000]),
        "conv1d": (nn.Conv1d(7, 37, 5), [7, 100]),
        "conv2d-3": (nn.Conv2d(3, 37, 3, padding=1), [3, 20, 20]),
        "conv2d-37": (nn.Conv2d(37, 37, 3, padding=1), [37, 10, 10]),
        "conv2d-float64": (nn.Conv2d(7, 37, 3).double(), [7, 10, 10]),
        "depthwise": (nn.Conv2d(37, 37, 3, padding=1, groups=37), [37, 10, 10]),
        "conv-transpose": (nn.ConvTranspose2d(37, 20, 4, 2), [37, 7, 7]),
        "max-pool": (nn.MaxPool2d(3, 2), [7, 37, 37]),
        "avg-pool": (nn.AvgPool2d(2), [7, 37, 37]),
        "layer-norm": (nn.LayerNorm(1000), [1000]),
        "batch-norm": (nn.BatchNorm2d(37).eval(), [37, 10, 10]),
        "gelu": (nn.GELU(), [1000]),
        "softmax": (nn.Softmax(1), [1000]),
        "embedding": (nn.Embedding(1000, 100), [37]),
        "gru": (nn.GRU(37, 100, batch_first=True), [10, 37]),
        "lstm": (nn.LSTM(37, 100, batch_first=True), [10, 37]),
        "attention": (nn.MultiheadAttention(100, 4, batch_first=True), [10, 100]),
    }
    for (name, (layer, shape)), batch in product(cases.items(), (1, 7, 512)):
        x = torch.rand(batch, *shape, dtype=torch.float64 if "float64" in name else torch.float32) * 2 - 1
        x = (x.abs() * 100).long() if name == "embedding" else x.requires_grad_()
        with torch.no_grad():
            report("torch", f"{name}/{batch}/forward", partial(forward, layer, x))
        wanted = [tensor for tensor in (x, *layer.parameters()) if tensor.requires_grad]
        report("torch", f"{name}/{batch}/backward", partial(backward, layer, x, wanted))


def session_of(file: str) -> Any:  # noqa: ANN401
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file, options)


def time_network(file: str) -> None:
    session = session_of(file)
    (argument,) = session.get_inputs()
    shape = [length if isinstance(length, int) else 1 for length in argument.shape]
    feeds = cycle([{argument.name: rng.random(shape, np.float32)} for _ in range(16)])
    report("onnxruntime", Path(file).stem, lambda: session.run(None, next(feeds)))


def inference(*files: str) -> None:
    for file in files:
        time_network(file)


def make_files(folder: str) -> None:
    from onnx import TensorProto, helper, numpy_helper, save
    from safetensors.numpy import save_file

    for scale in 1, 10:
        stem = f"{folder}/{scale}x"
        weights = {f"w{i}": rng.random((370, 370), np.float32) for i in range(3 * scale)}
        table = rng.standard_normal((1000 * scale, 37))
        np.savetxt(f"{stem}.csv", table, "%.6f", ",", header=",".join(f"c{i}" for i in range(37)), comments="")
        np.save(f"{stem}.npy", rng.random((1000 * scale, 1000), np.float32))
        pixels = (rng.integers(0, 256, (1000 * scale, 784)) * (rng.random((1000 * scale, 784)) < 0.4)).astype(np.uint8)
        Path(f"{stem}.idx.gz").write_bytes(gzip.compress(struct.pack(">3I", 0x802, *pixels.shape) + pixels.data, 1))
        save_file(weights, f"{stem}.safetensors")

        nodes = [helper.make_node("MatMul", [f"x{i}", name], [f"x{i + 1}"]) for i, name in enumerate(weights)]
        ends = [[helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, [1, 370])] for i in (0, len(weights))]
        stored = [numpy_helper.from_array(array, name) for name, array in weights.items()]
        graph = helper.make_graph(nodes, "chain", *ends, stored)
        save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), f"{stem}.onnx")

        lines = [f"(declare-const X_{i} Real)" for i in range(1000 * scale)] + ["(declare-const Y_0 Real)"]
        for i, low in enumerate(rng.random(1000 * scale)):
            lines += [f"(assert (>= X_{i} {low:.9f}))", f"(assert (<= X_{i} {low + 0.1:.9f}))"]
        Path(f"{stem}.vnnlib").write_text("\n".join([*lines, "(assert (>= Y_0 1))"]))


def time_files(stem: str) -> None:
    import torch
    from safetensors.torch import load_file

    def save() -> None:
        """To the disk, as Tenon's is."""
        with open(f"{stem}.pt", "wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())

    size = Path(stem).name
    state = load_file(f"{stem}.safetensors")
    report("numpy", f"csv/{size}", lambda: np.loadtxt(f"{stem}.csv", delimiter=",", skiprows=1))
    report("numpy", f"npy/{size}", lambda: np.load(f"{stem}.npy"))
    packed = Path(f"{stem}.idx.gz")
    report("numpy", f"idx/{size}", lambda: np.frombuffer(gzip.decompress(packed.read_bytes()), np.uint8, offset=12))
    report("onnxruntime", f"onnx/{size}", lambda: session_of(f"{stem}.onnx"))
    save()
    report("torch", f"checkpoint-load/{size}", lambda: torch.load(f"{stem}.pt"))
    report("torch", f"checkpoint-save/{size}", save)


def loading(folder: str) -> None:
    for size in "1x", "10x":
        time_files(f"{folder}/{size}")


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
