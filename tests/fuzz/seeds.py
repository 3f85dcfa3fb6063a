"""Writes the fuzzers' first inputs, in a folder for each reader.

usage: seeds.py TENON FOLDER
"""

import gzip
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

TENON, ROOT = sys.argv[1], Path(sys.argv[2])
MODEL = """<ir_version: 8, opset_import: ["": 17]> g (float[1, 2] x) => (float[1, 1] y)
<float[2, 2] a = {1, 1, 1, 1}, float[2, 1] b = {1, -1}> { h = MatMul(x, a) r = Relu(h) s = Abs(r) y = MatMul(s, b) }"""
BOX = """(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) ; comment
(assert (<= -1 X_0 1.0e0)) (assert (and (>= X_1 (- 1)) (<= (* 2 X_1) (/ 4 2))))"""


def put(reader: str, name: str, content: bytes | str) -> Path:
    path = ROOT / reader / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


model = put("onnx", "small", onnx.parser.parse_model(MODEL).SerializeToString())
for case in Path("/usr/share/libonnx-testdata/data").glob("*/*/model.onnx"):
    seed = onnx.load(case)
    # Integer inputs are mostly shapes and axes, which the importer needs as constants.
    for i, declared in enumerate(seed.graph.input):
        data = case.parent / "test_data_set_0" / f"input_{i}.pb"
        if declared.type.tensor_type.elem_type in (onnx.TensorProto.INT64, onnx.TensorProto.BOOL) and data.exists():
            seed.graph.initializer.append(onnx.load_tensor(data))
            seed.graph.initializer[-1].name = declared.name
    if seed.ByteSize() < 4096:
        put("onnx", case.parent.name, seed.SerializeToString())

box = put("vnnlib", "box", BOX + "(assert (or (>= Y_0 0.2) (<= Y_0 -0.3)))")
put("vnnlib", "broken", BOX + "(assert (or (>= Y_0 -0.001) (<= Y_0 -0.3)))")
put("vnnlib", "cases", BOX + "(assert (or (and (< Y_0 (+ X_0 1)) (!= X_1 0)) (not (= Y_0 .5)) false))")
put(
    "vnnlib",
    "tensors",
    "(vnnlib-version <2.0>) (declare-network n (declare-input X float32 [1, 1]) (declare-output Y float32 [2]))"
    "(assert (<= 0 X[0, 0] 1)) (assert (> Y[1] Y[0]))",
)

for i, kind in enumerate(["<f4", ">f8", "<f2", "|b1", ">i2", "<u8"]):
    stream = io.BytesIO()
    np.save(stream, np.ones((2, 3)[: i % 3], kind, order="CF"[i % 2]))
    put("npy", str(i), gzip.compress(stream.getvalue()) if i == 4 else stream.getvalue())

header = b'{"__metadata__":{"tenon.format":"1"},"a":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},'
header += b'"b":{"dtype":"BF16","shape":[],"data_offsets":[8,10]}}'
put("safetensors", "two", len(header).to_bytes(8, "little") + header + bytes(10))
put("idx", "bytes", b"\0\0\x08\x02\0\0\0\x02\0\0\0\x01ab")
put("idx", "floats", gzip.compress(b"\0\0\x0d\x01\0\0\0\x01abcd"))
put("csv", "plain", "a,b\n1,2.5e1\n-3,4\n")
put("csv", "sheet", 'Title\r\n\r\nA;B;"c ""d"""\r\n"1.234,5";1 000;x\r\n'.encode("utf-16"))
subprocess.run([TENON, "certify", model, box, "-o", put("certificate", "small", "")], check=True)
for i, flags in enumerate(["--split inputs", "--split neurons", "--semantics real"]):
    subprocess.run([TENON, "verify", model, box, "--proof", put("proof", str(i), ""), *flags.split()], check=True)
