"""Small files that ask for too much are refused by name, within 1 GiB of address space.

usage: limits_test.py TENON capped|uncapped
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import onnx
    import onnx.parser
except ImportError:
    sys.exit(77)

TENON, CAP = sys.argv[1:3]
BOX = "(declare-const X_0 Real) (declare-const Y_0 Real) (assert (<= 0 X_0 1))"


def cap():
    if CAP == "capped":  # a sanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def graph(body, weights="", shape="1"):
    head = f'<ir_version: 8, opset_import: ["": 17]> g (float[{shape}] x) => (float[?] y)'
    return onnx.parser.parse_model(f"{head} {f'<{weights}>' if weights else ''} {{ {body} }}")


class Limits(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.net = self.file(graph("y = Relu(x)"), "net.onnx")

    def file(self, content, name="file"):
        if not isinstance(content, bytes):
            content = content.encode() if isinstance(content, str) else content.SerializeToString()
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def refused(self, cause, *arguments):
        done = subprocess.run([TENON, *arguments], capture_output=True, text=True, preexec_fn=cap, check=False)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(cause, done.stderr)

    def test_sizes(self):
        with open(self.folder / "sparse", "wb") as sparse:
            sparse.truncate(5 << 30)
        self.refused("limit of 2147483647 bytes", "info", sparse.name)
        self.refused("limit of 2147483647 bytes", "info", self.file(gzip.compress(bytes(1 << 24)) * 129))

    def test_arrays(self):
        for shape, cause in (("0, 99999999999999", "too large"), ("1, " * 9, "rank 9"), ("1000000000", "but the file")):
            header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}".encode()
            array = self.file(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header)
            self.refused(cause, "run", self.net, "--input", array, "--output", self.folder / "y")

    def test_models(self):
        big, square = "int64[1] n = {1000000000}", "int64[2] n = {4096, 4096}"
        for cause, model in (
            ("rank 9", graph("y = Relu(x)", shape=",".join("1" * 9))),
            ("limit of 1073741824 elements", graph("y = Relu(x)", shape="100000, 100000")),
            ("limit is 16777216", graph("y = Range(a, n, a)", "float a = {1}, float n = {1000000000}")),
            ("operations", graph("y = ConstantOfShape<value = int64[1] {1}>(n)", big)),
            ("limit is 16777216", graph("y = Trilu(x)", shape="30000, 30000")),
            ("limit is 16777216", graph('y = Pad<mode = "edge">(x, p)', "int64[2] p = {0, 1000000000}")),
            ("operations", graph("a = ConstantOfShape(n) b = MatMul(a, a) y = Floor(b)", square)),
            ("more parts", graph("y = Split<num_outputs = 1000000000>(x)", shape="1000000000")),
            ("its window", graph("y = MaxPool<kernel_shape = [9999999], pads = [9999999, 0]>(x)", shape="1, 1, 9")),
            ("too long", graph("y = RNN(x, w, w)", "float[1, 1, 1] w = {1}", "1000000, 1, 1")),
        ):
            with self.subTest(cause):
                self.refused(cause, "info", self.file(model))

    def test_exact_constants_stay_short(self):
        squares = " ".join(f"a{i + 1} = Mul(a{i}, a{i})" for i in range(60))
        self.refused("on rounding", "info", self.file(graph(squares + " y = Floor(a60)", "float a0 = {0.9}")))

    def test_external_data(self):
        (self.folder / "inner").mkdir()
        outside = self.file(bytes(4), "outside")
        self.file(bytes(4), "inner/weights")
        (self.folder / "inner" / "link").symlink_to(outside)
        for location in ("../outside", "../absent", str(outside), "link", "weights"):
            model = graph("y = Sum(a, b, c, d, e)", ", ".join(f"float {name} = {{0}}" for name in "abcde"))
            for tensor in model.graph.initializer:
                tensor.data_location = onnx.TensorProto.EXTERNAL
                tensor.external_data.add(key="location", value=location)
            cause = "overlap" if location == "weights" else "outside the model's folder"
            self.refused(cause, "info", self.file(model, "inner/model.onnx"))

    def test_properties(self):
        for cause, text in (
            ("nest deeper", "(" * 1_000_000),
            ("cases", BOX + "(assert (or (< Y_0 0) (> Y_0 1)))" * 40),
            ("words and lists", BOX + "(assert (and " + "true " * 5_000_000 + "))"),
            ("digits", BOX + "(assert (< Y_0 1e999999999))"),
            ("digits", BOX + "(assert (< Y_0 (* " + "1e1000 " * 100_000 + ")))"),
            ("lower bound", "(declare-network n (declare-input X float32 [4096, 4096]))"),
        ):
            with self.subTest(cause):
                self.refused(cause, "bound", self.net, self.file(text))

    def test_certificates(self):
        box = self.file(BOX, "box")
        self.refused("nests deeper", "check", self.net, box, self.file('{"a":' + "[" * 50_000_000))
        self.refused("values", "check", self.net, box, self.file('{"a":[' + "[]," * 20_000_000))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
