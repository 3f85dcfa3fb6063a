"""Exports networks from PyTorch, runs them with `tenon`, and compares with ONNX Runtime.

usage: torch_exports.py TENON    (needs torch, torchvision, onnxscript and onnxruntime)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torchvision
from torch import nn


def networks() -> dict[str, tuple[nn.Module, torch.Tensor]]:
    layer = nn.TransformerEncoderLayer(64, 4, 128, activation="gelu", batch_first=True)
    encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    return {
        "resnet18": (torchvision.models.resnet18(), torch.randn(1, 3, 224, 224)),
        "encoder": (encoder, torch.randn(2, 10, 64)),
        "tokens": (nn.Sequential(nn.Embedding(50, 64), encoder), torch.randint(50, (2, 10))),
        "lstm": (nn.LSTM(8, 16, 2, bidirectional=True), torch.randn(5, 2, 8)),
        "gru": (nn.GRU(8, 16, batch_first=True), torch.randn(2, 5, 8)),
    }


def largest_difference(tenon: str, model: Path, x: np.ndarray) -> float:
    session = onnxruntime.InferenceSession(model)
    expected = session.run(None, {session.get_inputs()[0].name: x})
    np.save(model.with_name("x.npy"), x)
    outputs = [model.with_name(f"y{i}.npy") for i in range(len(expected))]
    flags = [f"--output={output}" for output in outputs]
    subprocess.run(
        [tenon, "run", model, "--input", model.with_name("x.npy"), *flags], check=True, stdout=subprocess.DEVNULL
    )
    return max(float(np.abs(np.load(output) - y).max()) for output, y in zip(outputs, expected, strict=True))


def main(tenon: str) -> int:
    torch.manual_seed(0)
    worst = 0.0
    for name, (network, x) in networks().items():
        for exporter, dynamo, opset in (("torchscript", False, 14), ("dynamo", True, 20)):
            with tempfile.TemporaryDirectory() as folder:
                model = Path(folder) / "model.onnx"
                torch.onnx.export(network.eval(), (x,), model, dynamo=dynamo, opset_version=opset, verbose=False)
                difference = largest_difference(tenon, model, x.numpy())
            print(f"{name}, {exporter}: largest difference {difference:.2g}", flush=True)
            worst = max(worst, difference)
    return 0 if worst < 1e-4 else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
