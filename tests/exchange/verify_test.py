"""`tenon verify` and `tenon check` as users call them. ONNX Runtime confirms each witness.

usage: verify_test.py TENON
"""

import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import onnx
    from onnx import helper, numpy_helper

    sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))
    from witness import is_witness
except ImportError:
    sys.exit(77)

TENON = sys.argv[1]
DATA = Path(os.environ.get("TENON_SHARED", "../shared")) / "data"
SCRIPTS = Path(__file__).parents[2] / "examples" / "vnncomp"


def tenon(*arguments, status=0):
    done = subprocess.run([TENON, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


class Files(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.proof = self.folder / "a.proof"

    def network(self, name, widths, scale=1.0):
        random, nodes, weights = np.random.default_rng(1), [], []
        for i, shape in enumerate(zip(widths, widths[1:], strict=False)):
            weights.append(
                numpy_helper.from_array(np.float32(scale * random.normal(size=shape) / shape[0] ** 0.5), f"w{i}")
            )
            nodes += [
                helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"z{i}"]),
                helper.make_node("Relu", [f"z{i}"], [f"x{i + 1}"]),
            ]
        ends = [
            helper.make_tensor_value_info(n, 1, [1, w])
            for n, w in (("x0", widths[0]), (f"z{len(widths) - 2}", widths[-1]))
        ]
        graph = helper.make_graph(nodes[:-1], "test", ends[:1], ends[1:], weights)
        onnx.save(
            helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), self.folder / name
        )
        return self.folder / name

    def reaching(self, name, inputs, limit):
        box = "".join(
            f"(declare-const X_{i} Real)(assert (<= X_{i} 0.9))(assert (>= X_{i} -0.9))" for i in range(inputs)
        )
        (self.folder / name).write_text(f"{box}(declare-const Y_0 Real)(assert (>= Y_0 {limit}))")
        return self.folder / name


class Verify(Files):
    def test_verdicts_results_and_proofs(self):
        network, result = self.network("a.onnx", [3, 20, 20, 1]), self.folder / "result.txt"
        easy, safe = self.reaching("easy.vnnlib", 3, -0.1), self.reaching("safe.vnnlib", 3, 1)
        printed = tenon("verify", network, easy, "--result", result)
        self.assertTrue(printed == result.read_text() and is_witness(network, easy, printed))
        self.assertFalse(is_witness(network, safe, printed))
        self.assertEqual(tenon("verify", network, safe, "--proof", self.proof), "unsat\n")
        self.assertTrue(json.loads(tenon("check", network, safe, self.proof, "--json"))["accepted"])
        other = self.network("b.onnx", [3, 20, 20, 1], scale=1.000001)
        self.assertIn("other weights", tenon("check", other, safe, self.proof, status=1))
        self.proof.write_bytes(self.proof.read_bytes()[:-1])
        self.assertIn("rejected", tenon("check", network, safe, self.proof, status=1))
        self.assertIn("would replace", tenon("verify", network, safe, "--proof", network, status=2))
        self.assertIn("no such folder", tenon("verify", network, safe, "--proof", self.folder / "no" / "p", status=2))
        self.assertIn("has 2 inputs", tenon("verify", network, self.reaching("two.vnnlib", 2, 1), status=2))

        script = [SCRIPTS / "run_instance.sh", "v1", "test", network, safe, result, "20"]
        subprocess.run(script, check=True, capture_output=True, env={**os.environ, "TENON": TENON})
        self.assertEqual(result.read_text(), "unsat\n")
        tenon("verify", network, self.folder / "two.vnnlib", "--result", result, status=2)
        self.assertEqual(result.read_text(), "error\n")

    def test_a_list_sees_that_external_weights_have_changed(self):
        instances, table = self.folder / "instances.csv", self.folder / "results.csv"
        instances.write_text(f"a.onnx,{self.reaching('a.vnnlib', 3, 1).name}\n")
        for scale, verdict in ((1, "unsat"), (100, "sat")):
            network = self.network("a.onnx", [3, 20, 20, 1], scale)
            (self.folder / "weights").unlink(missing_ok=True)
            onnx.save(onnx.load(network), network, save_as_external_data=True, location="weights", size_threshold=0)
            self.assertIn(f"1 {verdict},", tenon("verify", instances, "--result", table))

    def test_the_exact_network_has_exact_constants(self):
        ends = [[helper.make_tensor_value_info(name, 1, [1])] for name in "xy"]
        network, claim = self.folder / "a.onnx", self.folder / "a.vnnlib"
        at_one = "(declare-const X_0 Real)(declare-const Y_0 Real)(assert (<= 1 X_0 1))"
        for op, below, above in (("HardSwish", 0.666666666, 0.666666667), ("Gelu", 0.841344746, 0.841344747)):
            graph = helper.make_graph([helper.make_node(op, ["x"], ["y"])], "g", *ends)
            onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), network)
            for limit, verdict in ((below, "sat"), (above, "unsat")):
                claim.write_text(f"{at_one}(assert (>= Y_0 {limit}))")
                self.assertEqual(tenon("verify", network, claim, "--semantics", "real").split()[0], verdict, op)

    def test_timeout_and_interrupt(self):
        hard = self.network("a.onnx", [40, 60, 60, 60, 1]), self.reaching("a.vnnlib", 40, 4)
        self.assertTrue(tenon("verify", *hard, "--timeout", 0.3).startswith("timeout\nout of time"))
        terminal, inside = os.openpty()
        with subprocess.Popen([TENON, "verify", *hard], stdout=subprocess.PIPE, stderr=inside, text=True) as run:
            self.assertIn(b"proved", os.read(terminal, 200))
            run.send_signal(signal.SIGINT)
            self.assertTrue(run.communicate()[0].startswith("unknown\ninterrupted"))
        self.assertEqual(run.returncode, 130)

    def test_a_list_goes_on_from_its_results(self):
        self.network("a b.onnx", [3, 20, 20, 1])
        self.reaching("easy.vnnlib", 3, -0.1)
        safe = self.reaching("safe.vnnlib", 3, 1)
        instances, table, evidence = (
            self.folder / "instances.csv",
            self.folder / "results.csv",
            self.folder / "evidence",
        )

        def verdicts(text, *flags):
            instances.write_text(text)
            return [row["verdict"] for row in json.loads(tenon("verify", instances, "--json", *flags))["results"]]

        clean = "a b.onnx,easy.vnnlib,10\na b.onnx,safe.vnnlib,10\n"
        saved = "\ufeffMy list;;\r\n\r\nONNX;Spec;Timeout\r\n"
        saved += '"a b.onnx";easy.vnnlib;10,5\r\n;;\r\na b.onnx ;safe.vnnlib;\r\n'
        self.assertEqual(verdicts(saved), ["sat", "unsat"])
        self.assertEqual(verdicts(clean, "--result", table, "--proof", evidence), ["sat", "unsat"])
        self.assertEqual(sorted(file.name for file in evidence.iterdir()), ["1.witness", "2.proof"])
        table.write_text(table.read_text().replace(",sat,", ",unknown,"))
        self.assertEqual(verdicts(clean, "--result", table, "--proof", evidence), ["unknown", "unsat"])
        safe.write_text(safe.read_text().replace("Y_0 1", "Y_0 -0.1"))
        self.assertEqual(verdicts(clean, "--result", table, "--proof", evidence), ["unknown", "sat"])
        self.assertIn("not a table", tenon("verify", instances, "--result", safe, status=2))
        instances.write_text(clean + "a b.onnx,easy.vnnlib,soon\n")
        self.assertIn("line 3: 'soon'", tenon("verify", instances, status=2))

    @unittest.skipUnless(DATA.exists(), "no shared data")
    def test_traps(self):
        for name, allowed in csv.reader((DATA / "traps" / "verdicts.csv").read_text().splitlines()):
            files = [DATA / "traps" / f"{name}.{kind}" for kind in ("onnx", "vnnlib")]
            self.assertIn(tenon("verify", *files, "--no-attack").split()[0], allowed.split("|"), name)

    @unittest.skipUnless(DATA.exists(), "no shared data")
    def test_some_of_each_competition_set(self):
        for folder in sorted((DATA / "vnncomp").iterdir()):
            rows = list(csv.reader((folder / "instances.csv").read_text().splitlines()))
            easy = [row for row in rows if row[4] and (folder.name == "acasxu" or float(row[4]) < 18)]
            for verdict in ("sat", "unsat"):
                for row in [row for row in easy if row[3] == verdict][:2]:
                    files = folder / row[0], folder / row[1]
                    printed = tenon("verify", *files, "--proof", self.proof)
                    self.assertEqual(printed.split()[0], verdict, row)
                    self.assertTrue(
                        is_witness(*files, printed)
                        if verdict == "sat"
                        else "accepted" in tenon("check", *files, self.proof)
                    )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
