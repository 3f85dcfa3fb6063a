"""Writes PyTorch's outputs and gradients for each layer.

usage: python tests/golden/layers.py    (needs torch and safetensors)

Inputs and weights are float32. PyTorch computes in float64, and its results are rounded to float32.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

Forward = Callable[[nn.Module, Tensor], Tensor]


def call(module: nn.Module, x: Tensor) -> Tensor:
    return module(x)


@dataclass
class Case:
    module: nn.Module
    shape: tuple[int, ...]
    forward: Forward = call


def states(module: nn.Module, x: Tensor) -> Tensor:
    return module(x)[0]


def future(x: Tensor) -> Tensor:
    return torch.ones(len(x), len(x), dtype=torch.bool).triu(1)


def residual(module: nn.Module, x: Tensor) -> Tensor:
    parts = dict(module.named_children())
    return parts["body"](x) + (parts["shortcut"](x) if "shortcut" in parts else x)


def branches(module: nn.Module, x: Tensor) -> list[Tensor]:
    return [branch(x) for branch in module.children()]


def activations() -> dict[str, Case]:
    modules = {
        "relu": nn.ReLU(),
        "tanh": nn.Tanh(),
        "sigmoid": nn.Sigmoid(),
        "softplus": nn.Softplus(),
        "gelu": nn.GELU(),
        "silu": nn.SiLU(),
        "mish": nn.Mish(),
        "leaky_relu": nn.LeakyReLU(0.2),
        "elu": nn.ELU(1.5),
        "softmax": nn.Softmax(-1),
        "softmax_0": nn.Softmax(0),
        "log_softmax": nn.LogSoftmax(-1),
    }
    return {name: Case(module, (3, 4)) for name, module in modules.items()}


def dense() -> dict[str, Case]:
    def pair(first: int, second: int) -> nn.Module:
        return nn.ModuleList([nn.Linear(4, first), nn.Linear(4, second)])

    return {
        "linear": Case(nn.Linear(4, 2), (3, 4)),
        "linear_no_bias": Case(nn.Linear(4, 2, bias=False), (3, 4)),
        "layer_norm": Case(nn.LayerNorm(4, eps=0.01), (3, 4)),
        "rms_norm": Case(nn.RMSNorm(4, eps=2**-23), (3, 4)),
        "residual": Case(nn.ModuleDict({"body": nn.Sequential(nn.Linear(4, 4), nn.Tanh())}), (3, 4), residual),
        "shortcut": Case(nn.ModuleDict({"body": nn.Linear(4, 2), "shortcut": nn.Linear(4, 2)}), (3, 4), residual),
        "concat": Case(pair(2, 4), (3, 4), lambda m, x: torch.cat(branches(m, x), 1)),
        "multiply": Case(pair(2, 2), (3, 4), lambda m, x: torch.mul(*branches(m, x))),
    }


def spatial() -> dict[str, Case]:
    line, plane = (4, 7), (4, 5, 6)
    return {
        "conv1d": Case(nn.Conv1d(4, 2, 3, stride=2, padding=2, dilation=2, groups=2), line),
        "conv2d": Case(nn.Conv2d(4, 2, 3, padding=1), plane),
        "conv2d_options": Case(
            nn.Conv2d(4, 6, (2, 3), stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2, bias=False), plane
        ),
        "conv_transpose1d": Case(nn.ConvTranspose1d(4, 3, 3, stride=2, padding=1, output_padding=1), line),
        "conv_transpose2d": Case(
            nn.ConvTranspose2d(4, 2, (3, 2), stride=2, padding=1, output_padding=(0, 1), dilation=2, groups=2), plane
        ),
        "max_pool1d": Case(nn.MaxPool1d(3, stride=2, padding=1, dilation=2), line),
        "max_pool2d": Case(nn.MaxPool2d(2), plane),
        "max_pool2d_options": Case(nn.MaxPool2d((3, 2), stride=(2, 1), padding=1), plane),
        "avg_pool1d": Case(nn.AvgPool1d(2), line),
        "avg_pool2d": Case(nn.AvgPool2d(3, stride=2, padding=1), plane),
        "global_max_pool1d": Case(nn.Sequential(nn.AdaptiveMaxPool1d(1), nn.Flatten(0)), line),
        "global_max_pool2d": Case(nn.Sequential(nn.AdaptiveMaxPool2d(1), nn.Flatten(0)), plane),
        "global_avg_pool1d": Case(nn.Sequential(nn.AdaptiveAvgPool1d(1), nn.Flatten(0)), line),
        "global_avg_pool2d": Case(nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(0)), plane),
    }


def sequences() -> dict[str, Case]:
    def block() -> nn.Module:
        return nn.TransformerEncoderLayer(6, 2, 8, dropout=0.0, activation="gelu", norm_first=True)

    shape = (5, 6)
    return {
        "rnn": Case(nn.RNN(6, 3), shape, states),
        "gru": Case(nn.GRU(6, 3), shape, states),
        "lstm": Case(nn.LSTM(6, 3), shape, states),
        "last_step": Case(nn.Identity(), shape, lambda _, x: x[-1]),
        "positions": Case(nn.Embedding(7, 6), shape, lambda m, x: x + m(torch.arange(len(x)))),
        "attention": Case(nn.MultiheadAttention(6, 2), shape, lambda m, x: m(x, x, x)[0]),
        "causal_attention": Case(nn.MultiheadAttention(6, 2), shape, lambda m, x: m(x, x, x, attn_mask=future(x))[0]),
        "transformer": Case(block(), shape),
        "causal_transformer": Case(block(), shape, lambda m, x: m(x, src_mask=future(x))),
    }


def run(case: Case) -> dict[str, Tensor]:
    """The input, the state, the output, and the gradients of the output's product with a cotangent."""
    parameters = dict(case.module.double().named_parameters())
    with torch.no_grad():
        for parameter in parameters.values():
            parameter.copy_(torch.randn(parameter.shape) / 2)
    x = torch.randn(case.shape).double()
    x.view(-1)[1] = 0  # a kink of some activations
    y = case.forward(case.module, x.requires_grad_())
    cotangent = torch.randn(y.shape).double()
    y.backward(cotangent)
    results = {"x": x, "y": y, "cotangent": cotangent, "x_gradient": x.grad}
    for name, parameter in parameters.items():
        results |= {f"state/{name}": parameter, f"gradient/{name}": parameter.grad}
    return {name: value.detach().float().contiguous() for name, value in results.items() if value is not None}


def main() -> None:
    tensors: dict[str, Tensor] = {}
    for name, case in (activations() | dense() | spatial() | sequences()).items():
        torch.manual_seed(sum(name.encode()))
        tensors |= {f"{name}/{key}": value for key, value in run(case).items()}
    save_file(tensors, Path(__file__).with_suffix(".safetensors"))


if __name__ == "__main__":
    main()
