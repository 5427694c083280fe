"""An output replaces only a file of its own kind, and a model survives what SQLite and file systems do to it."""

import fcntl
import gzip
import os
import shutil
import sqlite3
import struct
import subprocess
import zipfile
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

# The name of each command's output, and the command.
WRITERS = {
    "recogniser": ("out.fsp", "train people --method eigenfaces -o"),
    "appearance": ("out.fsa", "appearance train people --face-size 24 -o"),
    "table": ("out.csv", "project m.fsp people -o"),
    "array": ("out.npy", "project m.fsp people -o"),
    "page": ("out.html", "evaluate people --method eigenfaces --report"),
    "picture": ("out.png", "pictures m.fsp -o"),
    "opencv": ("out.yml", "export m.fsp -o"),
    "npz": ("out.npz", "export m.fsp -o"),
}
SAME_KINDS = [
    ("recogniser", "attendance.db", "train people --method nearest -o"),
    ("recogniser", "out.csv", "merge m.fsp m.fsp -o"),
    ("table", "out.dat", "evaluate people --method eigenfaces --csv"),
    ("table", "out.txt", "group people --method eigenfaces -o"),
    ("opencv", "out.xml.gz", "export m.fsp -o"),
    ("opencv", "out.json", "export m.fsp -o"),
]


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


@pytest.fixture(scope="module")
def prepared(program, tmp_path_factory):
    """Pictures with landmarks, a model, and in kinds/ a file of each kind."""
    folder = tmp_path_factory.mktemp("outputs")
    random = np.random.default_rng(1)
    for i in range(9):
        picture = folder / f"people/p{i // 3}/{i}.png"
        picture.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(0, 256, (48, 40), np.uint8)).save(picture)
        points = random.normal([[12, 16], [28, 16], [20, 25], [14, 34], [26, 34]], 0.5)
        np.savetxt(picture.with_suffix(".pts"), points, header="n_points: 5\n{", footer="}", comments="")
    run, kinds = program.within(folder), folder / "kinds"
    run("train", "people", "--method", "eigenfaces", "-o", "m.fsp")
    kinds.mkdir()
    for kind, (name, command) in WRITERS.items():
        run(*command.split(), name)
        (folder / name).rename(kinds / kind)
    query(kinds / "database", "CREATE TABLE visits(who)")
    (kinds / "calibration").write_text("%YAML:1.0\n---\nfocal_length: 35\n")
    (kinds / "diary").write_bytes(gzip.compress(b"Dear diary"))
    with zipfile.ZipFile(kinds / "workbook", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return folder


@pytest.fixture
def facespace(program, prepared, tmp_path):
    return program.within(shutil.copytree(prepared, tmp_path / "work"))


@pytest.mark.parametrize(("kind", "name", "command"), [(kind, *row) for kind, row in WRITERS.items()] + SAME_KINDS)
def test_an_output_replaces_only_its_own_kind(facespace, kind, name, command):
    output = facespace.folder / name
    # Any text may be a table, if it has a table's name.
    texts = {"page", "opencv", "calibration"} if kind == "table" and output.suffix == ".csv" else set()
    for other in sorted({path.name for path in (facespace.folder / "kinds").iterdir()} - {kind} - texts):
        content = (facespace.folder / "kinds" / other).read_bytes()
        output.write_bytes(content)
        assert "would be overwritten" in facespace.refuses(*command.split(), name), other
        assert output.read_bytes() == content
    output.write_bytes(b"")
    for _ in range(2):
        facespace(*command.split(), name)


def test_outputs_in_a_folder_spare_other_kinds_too(facespace):
    facespace("align", "people", "-o", "crops")
    victim = min((facespace.folder / "crops").rglob("*.png"))
    shutil.copy(facespace.folder / "m.fsp", victim)
    assert "not a picture" in facespace.refuses("align", "people", "-o", "crops")
    facespace("info", victim)


def test_a_damaged_model_may_be_replaced(facespace):
    os.truncate(facespace.folder / "m.fsp", 5000)
    facespace("train", "people", "--method", "eigenfaces", "-o", "m.fsp")


EDITS = {
    "train people/p0 people/p1 --method eigenfaces -o m.fsp": 6,
    "remove m.fsp p2": 6,
    "add m.fsp people/p0 --label new --keep-basis": 12,
}


@pytest.mark.parametrize("command", EDITS)
@pytest.mark.parametrize("endings", [("", "-wal", "-shm"), ("-wal",)], ids=["its own", "an earlier model's"])
def test_no_write_ahead_log_outlives_an_edit(facespace, command, endings):
    model, busy = facespace.folder / "m.fsp", facespace.folder / "busy.fsp"
    shutil.copy(model, busy)
    with closing(sqlite3.connect(busy, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=WAL; ANALYZE; VACUUM")
        for ending in endings:
            shutil.copy(f"{busy}{ending}", f"{model}{ending}")
    facespace(*command.split())
    assert query(model, "PRAGMA integrity_check") == [("ok",)]
    assert facespace.json("info", model)[0]["images"] == EDITS[command]


@pytest.mark.parametrize("sql", ["ANALYZE", "VACUUM", "REINDEX", "PRAGMA journal_mode=WAL"])
def test_upkeep_with_sqlite_changes_no_answer(facespace, sql):
    before = facespace.json("identify", "m.fsp", "people")
    query(facespace.folder / "m.fsp", sql)
    assert facespace.json("identify", "m.fsp", "people") == before
    facespace("add", "m.fsp", "people/p0", "--label", "new", "--keep-basis")
    assert facespace.json("info", "m.fsp")[0]["images"] == 12


def test_an_added_table_is_named_and_kept(facespace):
    query(facespace.folder / "m.fsp", "CREATE TABLE visits(who)")
    assert "table 'visits'" in facespace.refuses("remove", "m.fsp", "p0")
    query(facespace.folder / "m.fsp", "DROP TABLE visits")
    facespace("remove", "m.fsp", "p0")


@pytest.mark.parametrize("command", [*EDITS, "info m.fsp"])
def test_no_lock_covers_content(facespace, command):
    """Where locks are mandatory, as over SMB, one on content would bar reading it."""
    with open(facespace.folder / "m.fsp", "r+b") as file:
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, 0, 2**30, 0))
        subprocess.run([facespace.path, *command.split()], cwd=facespace.folder, timeout=60, check=True)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
@pytest.mark.parametrize("error", ["ENOLCK", "ENOSYS", "EOPNOTSUPP"])
def test_without_locks_a_model_is_read_and_saved_but_not_edited(facespace, error):
    def without_locks(command):
        tracer = ["strace", "-f", "-o", os.devnull, "-e", f"inject=fcntl,flock:error={error}"]
        words = [*tracer, facespace.path, *command.split()]
        return subprocess.run(words, cwd=facespace.folder, capture_output=True, text=True)

    # Listing a folder takes fcntl too, so the pictures are named.
    pictures = "people/p0/0.png people/p1/3.png"
    assert (
        without_locks(f"identify m.fsp {pictures}").stdout == facespace("identify", "m.fsp", *pictures.split()).stdout
    )
    assert "cannot be locked" in without_locks("remove m.fsp p0").stderr
    assert without_locks(f"train {pictures} --method nearest -o m.fsp").returncode == 0
    assert facespace.json("info", "m.fsp")[0]["people"] == ["p0", "p1"]
