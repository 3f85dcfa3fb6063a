"""The `tenon` program as users call it, beside ONNX Runtime.

usage: runtime_test.py TENON EXPORT_TEST
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import onnx
    import onnxruntime
    from onnx import helper, numpy_helper
except ImportError:
    sys.exit(77)

TENON, EXPORT_TEST = sys.argv[1:3]
VNNCOMP = Path(os.environ.get("TENON_SHARED", "../shared")) / "data" / "vnncomp"
METHODS = ("ibp", "crown", "alpha-crown")
onnxruntime.set_default_logger_severity(3)


def tenon(*arguments, status=0):
    done = subprocess.run([TENON, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def runtime(path):
    session = onnxruntime.InferenceSession(path)
    return lambda x: session.run(None, {session.get_inputs()[0].name: x})[0]


def node(op, inputs, output="y", **attributes):
    return helper.make_node(op, inputs.split(), [output], **attributes)


class Program(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(0)

    def model(self, nodes, shape, opset=17, **weights):
        tensors = [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in weights.items()]
        ends = [[helper.make_tensor_value_info(name, 1, dims)] for name, dims in (("x", shape), ("y", None))]
        graph = helper.make_graph(nodes, "test", *ends, tensors)
        path = self.folder / "model.onnx"
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), path)
        return path

    def box(self, lower, upper):
        path = self.folder / "box.vnnlib"
        ends = zip(np.float64(lower).ravel(), np.float64(upper).ravel(), strict=True)
        lines = (f"(declare-const X_{i} Real)(assert (<= {a:.200g} X_{i} {b:.200g}))" for i, (a, b) in enumerate(ends))
        path.write_text("\n".join(lines))
        return path

    def run_tenon(self, model, x, *flags):
        np.save(self.folder / "x.npy", x)
        tenon("run", model, "--input", self.folder / "x.npy", "--output", self.folder / "y.npy", *flags)
        return np.load(self.folder / "y.npy")

    def assert_bounded(self, model, x, radius=0.0, methods=METHODS):
        """ONNX Runtime's results and Tenon's lie within every method's bounds."""
        lower, upper = np.float32(x - radius), np.float32(x + radius)
        corners = [np.where(self.random.random(x.shape) < 0.5, lower, upper) for _ in range(8)]
        results = np.array([*map(runtime(model), corners), self.run_tenon(model, lower)]).reshape(9, -1)
        for method in methods:
            bounds = json.loads(tenon("bound", model, self.box(lower, upper), "--method", method, "--json"))
            self.assertTrue(((bounds["lower"] <= results) & (results <= bounds["upper"])).all(), (model, method))
        return bounds

    @unittest.skipUnless(VNNCOMP.exists(), "needs the shared data")
    def test_vnncomp_networks_match_and_are_bounded(self):
        for model in sorted(VNNCOMP.glob("*/*.onnx")):
            shape = json.loads(tenon("info", model, "--json"))["inputs"][0]["shape"]
            x = self.random.random(shape, np.float32)
            np.testing.assert_allclose(self.run_tenon(model, x), runtime(model)(x), rtol=1e-4, atol=1e-4)
            if "ACAS" not in model.name or "1_1" in model.name:
                self.assert_bounded(model, x, 1e-4, METHODS[:2])

    def test_exported_graphs_run_within_their_bounds(self):
        subprocess.run(
            [EXPORT_TEST], env={**os.environ, "TENON_EXPORTS": str(self.folder)}, check=True, capture_output=True
        )
        models = sorted(self.folder.glob("*.onnx"))
        self.assertGreater(len(models), 100)
        for model in models:
            x, lower, upper = (np.load(model.with_suffix(f".{name}.npy")) for name in ("x", "lower", "upper"))
            y = runtime(model)(x)
            self.assertTrue(((lower <= y) & (y <= upper)).all(), model.name)

    def test_a_fused_bias_is_covered(self):
        model = self.model([node("MatMul", "x w", "p"), node("Add", "p b")], [1, 1024], w=np.ones((1024, 1)), b=[2**24])
        self.assert_bounded(model, np.full((1, 1024), 2.0**-8))

    def test_both_forms_of_batch_norm_are_covered(self):
        weights = {"g": [1], "b": [0], "m": [1e6], "v": [0.01]}
        x = np.full((1, 1, 1, 1), 1e6 + 1 / 16)
        bounds = self.assert_bounded(self.model([node("BatchNormalization", "x g b m v")], x.shape, **weights), x)
        self.assertTrue(bounds["lower"][0] <= 0 and bounds["upper"][0] >= 0.62)
        folded = [node("Conv", "x w", "c"), node("BatchNormalization", "c g b m v")]
        self.assert_bounded(self.model(folded, x.shape, w=np.ones((1, 1, 1, 1)), **weights), x)

    def test_a_one_pass_layer_norm_is_covered_or_refused(self):
        written_out = [
            node("ReduceMean", "x", "m", axes=[-1]),
            node("Sub", "x m", "d"),
            node("Pow", "d two", "s"),
            node("ReduceMean", "s", "v", axes=[-1]),
            node("Add", "v eps", "e"),
            node("Sqrt", "e", "r"),
            node("Div", "d r", "n"),
            node("Mul", "n g", "t"),
            node("Add", "t b"),
        ]
        for nodes in ([node("LayerNormalization", "x g b")], written_out):
            model = self.model(nodes, [1, 2], g=[1, 1], b=[0, 0], two=2, eps=1e-5)
            self.assert_bounded(model, np.array([[10, 10.1]]))
            x = np.float32([[1000, 1000.1]])
            np.testing.assert_allclose(self.run_tenon(model, x), [[-1, 1]], atol=0.01)
            self.assertIn("no finite bound", tenon("bound", model, self.box(x, x), status=2))

    def test_the_tanh_of_an_rnn_is_covered(self):
        model = self.model([node("RNN", "x w r", hidden_size=1)], [1, 64, 1], w=[[[1]]], r=[[[0]]])
        self.assert_bounded(model, np.linspace(-0.01, 0.01, 64).reshape(1, 64, 1))

    def test_factors_that_move_across_a_product_are_covered(self):
        nodes = [node("Mul", "x s", "a"), node("MatMul", "a w", "p"), node("Mul", "p s")]
        self.assert_bounded(self.model(nodes, [1, 1], s=1e-25, w=[[1]]), np.array([[1e30]]))
        model = self.model(nodes, [1, 1], s=1e20, w=[[1]])
        self.assertIn("no finite bound", tenon("bound", model, self.box([1e-30], [1e-30]), status=2))

    def test_a_rounded_constant_is_not_folded_into_a_branch(self):
        choose = [node("Less", "a b", "c"), node("Where", "c x zero")]
        for first, weights in (
            (node("Sigmoid", "t", "b"), {"a": 0, "t": -18}),
            (node("Add", "a t", "b"), {"a": 1, "t": 2**-30}),
        ):
            bounds = self.assert_bounded(self.model([first, *choose], [1], zero=0, **weights), np.array([5]))
            self.assertTrue(bounds["lower"][0] <= 0 and bounds["upper"][0] >= 5)

    def test_what_runtimes_compute_differently_is_refused(self):
        weights = {"w": [[[1]]], "zero": 0, "end": 100, "step": 0.1, "big": 65536}
        for cause, nodes in {
            "skips": [node("Conv", "x w", strides=[4], auto_pad="SAME_UPPER")],
            "dilated": [node("MaxPool", "x", kernel_shape=[2], dilations=[2], auto_pad="SAME_UPPER")],
            "rounded": [node("Range", "zero end step")],
            "rounding": [node("Tanh", "end", "t"), node("Floor", "t")],
            "32 bits": [node("Cast", "big", "i", to=6), node("Mul", "i i")],
        }.items():
            self.assertIn(cause, tenon("info", self.model(nodes, [1, 1, 4], **weights), status=2))

    def test_a_gelu_with_a_rough_root_is_covered(self):
        nodes = [
            node("Div", "x r", "d"),
            node("Erf", "d", "e"),
            node("Add", "e one", "s"),
            node("Mul", "x s", "p"),
            node("Mul", "p half"),
        ]
        for root in (1.4142, 1.41421, 1.4142135):
            self.assert_bounded(self.model(nodes, [3], r=root, one=1, half=0.5), np.array([-1, 0.5, 2]))

    def test_activations_are_covered(self):
        x = np.concatenate([np.linspace(-20, 20, 401), [-18, 1e-39, -1e-30]])[None]
        for op in (
            "Sigmoid",
            "Tanh",
            "Exp",
            "Erf",
            "Sin",
            "Cos",
            "Softplus",
            "Softmax",
            "Elu",
            "Selu",
            "HardSwish",
            "Gelu",
        ):
            self.assert_bounded(self.model([node(op, "x")], x.shape, opset=20), x, methods=["ibp"])

    def test_every_way_of_running_gives_the_same_bits(self):
        model = self.model(
            [node("MatMul", "x w", "p"), node("Tanh", "p")], ["batch", 300], w=self.random.random((300, 5)) / 99
        )
        x = self.random.random((7, 300))
        for flags in (["--execution", "eager"], ["--arithmetic", "ieee"], ["--threads", "1", "--repeat", "3"]):
            np.testing.assert_array_equal(self.run_tenon(model, x, *flags), self.run_tenon(model, x))

    def test_a_loop_is_unrolled(self):
        def ends(*pairs):
            return [helper.make_tensor_value_info(name, kind, []) for name, kind in pairs]

        steps = [
            node("Gather", "x i", "a"),
            node("Add", "h a", "s"),
            node("Tanh", "s", "t"),
            node("Identity", "c", "d"),
        ]
        body = helper.make_graph(steps, "body", ends(("i", 7), ("c", 9), ("h", 1)), ends(("d", 9), ("t", 1), ("s", 1)))
        loop = helper.make_node("Loop", ["n", "", "zero"], ["last", "y"], body=body)
        model = self.model([node("Size", "x", "n"), loop], [4], zero=0)
        x = self.random.random(4, np.float32)
        np.testing.assert_allclose(self.run_tenon(model, x), runtime(model)(x), rtol=1e-6)

    def test_external_weights_stay_in_the_folder(self):
        path = self.model([node("Mul", "x w")], [400], w=np.arange(400))
        onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin")
        np.testing.assert_array_equal(self.run_tenon(path, np.ones(400)), np.arange(400))
        model = onnx.load(path, load_external_data=False)
        model.graph.initializer[0].external_data[0].value = "../weights.bin"
        inner = self.folder / "inner" / "model.onnx"
        inner.parent.mkdir()
        inner.write_bytes(model.SerializeToString())
        self.assertIn("outside the model's folder", tenon("info", inner, status=2))

    def test_certify_and_check(self):
        model, certificate = self.model([node("Mul", "x w")], [2], w=[2, 3]), self.folder / "a.cert"
        self.assertIn("round-off", tenon("certify", model, self.box([0, 0], [1, 1]), "-o", certificate))
        self.assertTrue(json.loads(tenon("check", model, self.box([0, 0], [1, 1]), certificate, "--json"))["accepted"])
        self.assertIn("rejected", tenon("check", model, self.box([0, 0], [1, 2]), certificate, status=1))
        self.assertIn("would replace", tenon("certify", model, self.box([0, 0], [1, 1]), "-o", model, status=2))

    def test_bad_input_is_named(self):
        model = self.model([node("Tan", "x", "t", name="first"), node("Relu", "t", "r"), node("Det", "r")], [2, 2])
        self.assertIn("node 0 (Tan first)\n  node 2 (Det)", tenon("info", model, status=2))
        model = self.model([node("Relu", "x", slope=2.0)], [2])
        self.assertIn("node 0 (Relu): its attribute 'slope'", tenon("info", model, status=2))
        model = self.model([node("Add", 'x a"];b')], [2], **{'a"];b': [1, 2]})
        self.assertIn(r"parameter a\"];b", tenon("info", model, "--dot"))
        self.assertIn("cpu.map", tenon("info", model, "--show-backend"))
        self.assertIn("declares 1 inputs", tenon("bound", model, self.box([0], [1]), status=2))
        self.assertIn("cpu", tenon("info", model, "--device", "cuda", status=2))
        self.assertRegex(tenon("--version"), r"tenon \d")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
