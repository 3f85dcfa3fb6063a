"""Training and verification on one, two and three ranks of this machine.

usage: ranks_test.py TENON TRAIN
"""

import json
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "exchange"))
from verify_test import TENON, Files, is_witness, tenon

TRAIN = sys.argv[2]
ON_LOOPBACK = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def start(ranks, *command):
    line = ["mpirun", "-n", str(ranks), *map(str, command)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(line, text=True, env=os.environ | ON_LOOPBACK, **pipes)


def finish(job, fails=False):
    try:
        out, err = job.communicate(timeout=100)
    finally:
        job.terminate()
    assert (job.returncode != 0) == fails, out + err
    return out + err if fails else out


def verify(ranks, *arguments):
    return start(ranks, TENON, "verify", "--threads", 1, *arguments)


class Training(Files):
    def train(self, ranks, *mishap):
        folder = self.folder / f"{ranks}{''.join(mishap)}"
        folder.mkdir()
        return folder, finish(start(ranks, TRAIN, folder, *mishap), bool(mishap))

    def test_the_weights_are_those_of_one_process(self):
        alone, printed = self.train(1)
        for ranks in (2, 3):
            folder, shared = self.train(ranks)
            self.assertEqual(
                [line.split()[:2] for line in shared.splitlines()], [line.split()[:2] for line in printed.splitlines()]
            )
            self.assertEqual(shared.count(f"{ranks} ranks, each receiving"), 4)
            self.assertEqual(len(list(folder.iterdir())), 4 * (ranks + 1))
            for file in folder.iterdir():
                twin = alone / (file.name if file.suffix == ".checkpoint" else file.stem + ".0")
                self.assertEqual(file.read_bytes(), twin.read_bytes(), file)

    def test_a_rank_that_dies_or_fails_ends_the_run(self):
        killed, _ = self.train(2, "kill")
        thrown, message = self.train(3, "throw")
        self.assertIn("rank 1 failed or left", message)
        self.assertEqual([file.name for file in killed.iterdir()], ["cnn.checkpoint"])
        self.assertEqual((killed / "cnn.checkpoint").read_bytes(), (thrown / "cnn.checkpoint").read_bytes())

    def test_ranks_that_differ_are_refused(self):
        for mishap, cause in (("data", "the model, the data"), ("rate", "their optimizers")):
            folder, message = self.train(2, mishap)
            self.assertIn(f"ranks 0 and 1 differ in {cause}", message)
            self.assertFalse(list(folder.iterdir()))


class Verification(Files):
    def test_verdicts_are_equal_and_the_parts_form_one_proof(self):
        problems = {"inputs": ([6, 40, 40, 40, 1], 0.6, 0.3), "neurons": ([40, 60, 1], 2.6, 2.2)}
        for ranks, split in ((1, "inputs"), (2, "inputs"), (3, "inputs"), (2, "neurons")):
            widths, *limits = problems[split]
            network = self.network("a.onnx", widths)
            safe, unsafe = (self.reaching(f"{limit}.vnnlib", widths[0], limit) for limit in limits)
            found = json.loads(finish(verify(ranks, network, safe, "--split", split, "--json", "--proof", self.proof)))
            self.assertEqual(found["verdict"], "unsat")
            self.assertEqual(found.get("moved", 0) > 0, ranks > 1)
            self.assertIn("accepted", tenon("check", network, safe, self.proof))
            self.proof.unlink()
            printed = finish(verify(ranks, network, unsafe, "--split", split, "--no-attack"))
            self.assertTrue(printed.count("sat") == 1 and is_witness(network, unsafe, printed))

    def test_a_list_is_shared_and_not_done_twice(self):
        self.network("a.onnx", [3, 20, 20, 1])
        limits = [-0.1, 1, -0.2, 2, 3]
        rows = [f"a.onnx,{self.reaching(f'{i}.vnnlib', 3, limit).name},20\n" for i, limit in enumerate(limits)]
        instances, table = self.folder / "instances.csv", self.folder / "results.csv"
        instances.write_text("".join(rows[:3]))
        finish(verify(2, instances, "--result", table))
        before = table.read_text()
        instances.write_text("".join(rows))
        self.assertIn("2 sat, 3 unsat", finish(verify(3, instances, "--result", table)))
        self.assertTrue(table.read_text().startswith(before) and len(table.read_text().splitlines()) == 6)

    def test_a_rank_that_dies_or_fails_gives_no_verdict(self):
        hard = self.network("a.onnx", [40, 60, 60, 60, 1]), self.reaching("a.vnnlib", 40, 4)
        job = verify(2, *hard, "--proof", self.proof)
        while (
            len(ranks := subprocess.run(["pgrep", "-P", str(job.pid)], capture_output=True, check=False).stdout.split())
            < 2
        ):
            time.sleep(0.05)
        time.sleep(1)
        os.kill(int(ranks[1]), signal.SIGKILL)
        self.assertNotIn("unsat", finish(job, fails=True))
        self.assertFalse(self.proof.exists())

        lost = verify(1, *hard, ":", "-n", 1, TENON, "verify", self.folder / "absent.onnx", hard[1])
        self.assertIn("rank 1 failed or left", finish(lost, fails=True))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
