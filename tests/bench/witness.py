"""Confirming a witness with ONNX Runtime and exact fractions, apart from Tenon's own reader."""

import gzip
import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

onnxruntime.set_default_logger_severity(3)


def commands(path: Path) -> list[Any]:
    """The S-expressions of a VNN-LIB file, as nested lists."""
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    stack: list[list[Any]] = [[]]
    for word in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text)):
        if word == "(":
            stack.append([])
        else:
            item = stack.pop() if word == ")" else word
            stack[-1].append(item)
    return stack[0]


def holds(formula: list[Any], values: dict[str, Fraction]) -> bool:
    if formula[0] in ("and", "or"):
        return (all if formula[0] == "and" else any)(holds(part, values) for part in formula[1:])
    a, b = (values[word] if word in values else Fraction(word) for word in formula[1:])
    return {"<=": a <= b, ">=": a >= b}[formula[0]]


def is_witness(network: Path, specification: Path, result: str) -> bool:
    """Whether a result's inputs are float32 numbers that, with ONNX Runtime's outputs, meet every assertion."""
    values = {name: Fraction(number) for name, number in re.findall(r"\((X_\d+) ([^)]+)\)", result)}
    x = np.array([float(value) for value in values.values()], np.float32)
    session = onnxruntime.InferenceSession(network)
    port = session.get_inputs()[0]
    y = session.run(None, {port.name: x.reshape([n if isinstance(n, int) else 1 for n in port.shape])})[0]
    exact = list(values.values()) == [Fraction(float(value)) for value in x]
    values |= {f"Y_{i}": Fraction(float(value)) for i, value in enumerate(y.ravel())}
    return exact and all(holds(command[1], values) for command in commands(specification) if command[0] == "assert")
