"""Case 50: whatever stops a command, the model is the old one or the new one, whole, and no other file stays.

FACESPACE_FAULTS=100 tries that many moments of each command. FACESPACE_SMALL_DISK names an empty file system of
about 64 MB, such as a tmpfs, which is then really filled; without it, a limit on the size of files stands in.
"""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

FAULTS = int(os.environ.get("FACESPACE_FAULTS", "4"))
# They do little but read and write.
COMMANDS = {
    "train": "train new.npy --labels new.txt --method nearest -o MODEL",
    "add": "add MODEL new.npy --labels new.txt",
    "append": "add MODEL few.npy --label new --keep-basis",
    "remove": "remove MODEL old0",
    "merge": "merge old.fsp new.fsp -o MODEL",
}


@pytest.fixture(scope="module")
def inputs(program_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for seed, name in enumerate(("old", "new")):
        np.save(folder / f"{name}.npy", np.random.default_rng(seed).integers(0, 256, (60, 70000), np.uint8))
        (folder / f"{name}.txt").write_text("".join(f"{name}{i % 12}\n" for i in range(60)))
        words = f"train {name}.npy --labels {name}.txt --method nearest -o {name}.fsp".split()
        subprocess.run([program_path, *words], cwd=folder, capture_output=True, check=True)
    # Few enough to be appended, with no new calibration.
    np.save(folder / "few.npy", np.load(folder / "new.npy")[:7])
    return folder


class Trial:
    """One command, on a model that lies alone in its folder."""

    def __init__(self, facespace, inputs, command, folder):
        self.facespace, self.inputs, self.model = facespace, inputs, folder / "m.fsp"
        self.words = [self.model if word == "MODEL" else word for word in COMMANDS[command].split()]
        self.old = (inputs / "old.fsp").read_bytes()
        self.reset()
        start = time.perf_counter()
        assert self.finish(self.start()) == 0
        self.seconds = time.perf_counter() - start
        self.new = self.model.read_bytes()

    def reset(self):
        self.model.write_bytes(self.old)

    def start(self, **more):
        words = [self.facespace.path, *self.words]
        return subprocess.Popen(words, cwd=self.inputs, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **more)

    def finish(self, process):
        self.message = process.communicate()[1].decode()
        return process.returncode

    def outcome(self):
        """What the next user of the model finds."""
        self.facespace("info", self.model)
        assert os.listdir(self.model.parent) == ["m.fsp"]
        return {self.old: "old", self.new: "new"}[self.model.read_bytes()]


@pytest.fixture
def folder(tmp_path):
    with tempfile.TemporaryDirectory(dir=os.environ.get("FACESPACE_SMALL_DISK", tmp_path)) as name:
        yield Path(name)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_at_any_moment(facespace, inputs, command, tmp_path_factory):
    trial = Trial(facespace, inputs, command, tmp_path_factory.mktemp("model"))
    moments, outcomes = random.Random(command), []
    for _ in range(FAULTS):
        trial.reset()
        process = trial.start()
        time.sleep(moments.uniform(0, trial.seconds))
        process.kill()
        finished = trial.finish(process) == 0
        outcomes.append((trial.outcome(), finished))
    print(command, {outcome: outcomes.count(outcome) for outcome in outcomes})
    assert ("old", True) not in outcomes


def run_with_room(trial, share):
    """With room for this share of what the command writes."""
    if "FACESPACE_SMALL_DISK" not in os.environ:
        limit = int(share * len(trial.new))
        return trial.finish(trial.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))))
    written = len(trial.new) - (len(trial.old) if "--keep-basis" in trial.words else 0)
    with tempfile.TemporaryFile(dir=trial.model.parent) as ballast:
        os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(trial.model).free - int(share * written))
        return trial.finish(trial.start())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk(facespace, inputs, command, folder):
    trial = Trial(facespace, inputs, command, folder)
    for share in np.linspace(0, 0.995, FAULTS):
        trial.reset()
        assert run_with_room(trial, share) == 1
        assert "m.fsp: cannot be" in trial.message
        assert trial.outcome() == "old"


@pytest.fixture
def half_written(inputs, tmp_path):
    """A model and its journal, as a kill in the middle of a transaction leaves them."""
    shutil.copy(inputs / "old.fsp", tmp_path / "busy.fsp")
    with closing(sqlite3.connect(tmp_path / "busy.fsp")) as database:
        database.execute("PRAGMA cache_size=1")
        database.execute("UPDATE parts SET content = zeroblob(length(content) + 9000)")
        for ending in ("", "-journal"):
            shutil.copy(tmp_path / f"busy.fsp{ending}", tmp_path / f"m.fsp{ending}")
    assert (tmp_path / "m.fsp").read_bytes() != (inputs / "old.fsp").read_bytes()
    return tmp_path / "m.fsp"


@pytest.mark.parametrize("model", ["old.fsp", "new.fsp"])
def test_a_journal_mends_its_own_model_and_spares_one_put_in_its_place(facespace, inputs, half_written, model):
    if model == "new.fsp":
        shutil.copy(inputs / model, half_written)
    facespace("info", half_written)
    assert half_written.read_bytes() == (inputs / model).read_bytes()
    assert not half_written.with_name("m.fsp-journal").exists()


@pytest.mark.parametrize("path", ["m.fsp", "m" * 250 + ".fsp", "/".join(["d" * 200] * 3) + "/m.fsp"], ids=len)
def test_an_append_spares_a_hard_link_and_takes_any_path(facespace, inputs, path):
    model = facespace.folder / path
    model.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(inputs / "old.fsp", model)
    if path == "m.fsp":
        os.link(model, facespace.folder / "backup.fsp")
    facespace("add", model, inputs / "few.npy", "--label", "new", "--keep-basis")
    assert facespace.json("info", model)[0]["images"] == 67
    assert path != "m.fsp" or facespace.json("info", "backup.fsp")[0]["images"] == 60
