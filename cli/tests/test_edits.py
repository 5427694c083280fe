"""add, remove, rename and merge, run as real processes on made-up people."""

import os
import shutil
import sqlite3
import subprocess
import time

import numpy as np
import pytest

METHODS = ["eigenfilters", "eigenfaces", "fisherfaces", "lbph", "nearest", "eigenfeatures", "lighting"]
PEOPLE = [f"person-{name}" for name in "abcdefghij"]


def write_picture(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"P5 24 24 255\n" + pixels.clip(0, 255).astype(np.uint8).tobytes())


@pytest.fixture(autouse=True)
def faces(tmp_path):
    """Four enrolled pictures and one query of each person."""
    random = np.random.default_rng(1)
    for person in PEOPLE:
        look = np.kron(random.uniform(40, 215, (6, 6)), np.ones((4, 4)))
        for name in [f"faces/{person}/{i}.pgm" for i in range(4)] + [f"queries/{person}.pgm"]:
            write_picture(tmp_path / name, look + random.normal(0, 15, look.shape))


def folders(people):
    return [f"faces/{person}" for person in people]


def train(facespace, model, people=PEOPLE, method="eigenfaces"):
    facespace("train", *folders(people), "-o", model, "--method", method)


def info(facespace, model="m.fsp"):
    return facespace.json("info", model)[0]


def assert_same_model(facespace, model, other):
    facts, expected = info(facespace, model), info(facespace, other)
    assert facts["people"] == expected["people"]
    for field in ("images", "threshold", "eigenvalues"):
        assert facts[field] == pytest.approx(expected[field], rel=1e-3)
    answers = (facespace.json("identify", name, "queries", "--top", 3) for name in (model, other))
    for a, b in zip(*answers, strict=True):
        assert a["verdict"] == b["verdict"]
        for x, y in zip(a["candidates"], b["candidates"], strict=True):
            assert (x["label"], x["distance"]) == (y["label"], pytest.approx(y["distance"], rel=1e-3))


def files(facespace):
    return {path.name for path in facespace.folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("method", METHODS)
def test_edits_equal_training_afresh(facespace, method):
    """Cases 25, 26 and 32, and the new threshold of case 22."""
    train(facespace, "fresh.fsp", PEOPLE[1:], method)
    train(facespace, "m.fsp", PEOPLE[:1] + PEOPLE[:2:-1], method)
    facespace("add", "m.fsp", "faces/person-c", "--label", "typo", "--keep-basis")
    facespace("add", "m.fsp", "faces/person-b/3.pgm", "faces/person-b/1.pgm", "--label", "person-b")
    facespace("add", "m.fsp", "faces/person-b", "--label", "double")
    facespace("remove", "m.fsp", "person-a", "double:faces/person-b/1.pgm", "double:faces/person-b/3.pgm")
    facespace("rename", "m.fsp", "typo", "person-c")
    facespace("rename", "m.fsp", "double", "person-b")
    assert_same_model(facespace, "m.fsp", "fresh.fsp")


@pytest.mark.parametrize("method", METHODS)
def test_overlapping_parts_merge_in_any_order(facespace, method):
    """Case 27, with the images gone as in case 25."""
    train(facespace, "fresh.fsp", PEOPLE, method)
    for name, people in (("a", PEOPLE[:5]), ("b", PEOPLE[3:8]), ("c", PEOPLE[7:])):
        train(facespace, name, people, method)
    shutil.rmtree(facespace.folder / "faces")
    for order in ("abc", "cbab"):
        assert "enrolled already" in facespace("merge", *order, "-o", "m.fsp").stderr
        assert_same_model(facespace, "m.fsp", "fresh.fsp")


def test_unlike_models_do_not_merge(facespace):
    """Case 28."""
    train(facespace, "a")
    for option, value, named in (("--size", "12x12", "image size"), ("--preprocess", "log", "preprocess")):
        facespace("train", "faces", "-o", "b", "--method", "eigenfaces", option, value)
        assert named in facespace.refuses("merge", "a", "b", "-o", "m.fsp")
    np.save(facespace.folder / "numbers.npy", np.arange(4))
    np.save(facespace.folder / "rows.npy", np.random.default_rng(1).integers(0, 256, (4, 24, 24), np.uint8))
    facespace("train", "rows.npy", "--labels", "numbers.npy", "-o", "b", "--method", "eigenfaces")
    assert "label type" in facespace.refuses("merge", "a", "b", "-o", "m.fsp")
    assert "input" in facespace.refuses("merge", "a", "a", "-o", "a")


def test_case_22_a_rate_that_few_people_cannot_support_is_told_after_an_edit_too(facespace):
    trained = facespace("train", *folders(PEOPLE[:5]), "-o", "m.fsp", "--false-accept", 0.001)
    assert "5 people cannot support" in trained.stderr
    assert "6 people cannot support" in facespace("add", "m.fsp", *folders(PEOPLE[5:6])).stderr


@pytest.mark.parametrize("method", METHODS)
def test_keeping_the_basis_appends_and_changes_no_distance(facespace, method):
    train(facespace, "m.fsp", PEOPLE[2:], method)
    before = facespace.json("identify", "m.fsp", "queries", "--top", 10)
    assert facespace.json("add", "m.fsp", *folders(PEOPLE[:3]), "--keep-basis") == [{"added": 8}]
    assert facespace.json("add", "m.fsp", facespace.folder / "faces", "--keep-basis") == [{"added": 0}]
    # Now that there are ten people, one more picture needs no new calibration.
    with (facespace.folder / "m.fsp").open("rb") as held:
        facespace("add", "m.fsp", "queries/person-b.pgm", "--label", "person-b", "--keep-basis")
        assert os.path.samestat(os.fstat(held.fileno()), (facespace.folder / "m.fsp").stat())
    after = facespace.json("identify", "m.fsp", "faces/person-a/2.pgm")
    assert after[0]["candidates"][0]["image"] == "faces/person-a/2.pgm"
    assert "remains" in facespace("remove", "m.fsp", *PEOPLE[:2], "--keep-basis").stderr
    assert facespace.json("identify", "m.fsp", "queries", "--top", 10) == before


@pytest.mark.parametrize("stored", [np.uint8, np.float32])
@pytest.mark.parametrize("added", [np.uint8, np.float32, np.float64])
def test_vectors_of_another_type_and_labels_of_another_kind_are_kept_exactly(facespace, stored, added):
    random = np.random.default_rng(2)
    np.save(facespace.folder / "old.npy", random.uniform(0, 255, (6, 5)).astype(stored))
    np.save(facespace.folder / "labels.npy", np.arange(6))
    np.save(facespace.folder / "new.npy", random.uniform(0, 255, (1, 5)).astype(added))
    facespace("train", "old.npy", "--labels", "labels.npy", "-o", "m.fsp")
    for count in (1, 0):
        assert facespace.json("add", "m.fsp", "new.npy", "--label", "007", "--keep-basis") == [{"added": count}]
    found = [answer["candidates"][0] for answer in facespace.json("identify", "m.fsp", "old.npy", "new.npy")]
    assert [(one["label"], one["distance"]) for one in found] == [(label, 0) for label in [*"012345", "007"]]


@pytest.mark.parametrize("method", METHODS)
def test_nothing_of_a_removed_person_is_left(facespace, method):
    """Case 26."""
    train(facespace, "m.fsp", PEOPLE[1:], method)
    shutil.copy(facespace.folder / "m.fsp", facespace.folder / "never.fsp")
    facespace("add", "m.fsp", "faces/person-a", "--keep-basis")
    facespace("add", "m.fsp", "queries/person-a.pgm", "--label", "person-a")
    assert b"person-a" in (facespace.folder / "m.fsp").read_bytes()
    facespace("remove", "m.fsp", "person-a")
    assert (facespace.folder / "m.fsp").read_bytes() == (facespace.folder / "never.fsp").read_bytes()
    assert files(facespace) == {"m.fsp", "never.fsp"}


def test_an_image_is_removed_by_any_spelling_or_by_its_picture(facespace):
    train(facespace, "m.fsp")
    (facespace.folder / "faces/person-c/0.pgm").rename(facespace.folder / "copy.pgm")
    (facespace.folder / "faces/person-d/0.pgm").unlink()
    names = [
        "./faces//person-a/0.pgm",
        facespace.folder / "faces/person-b/0.pgm",
        "copy.pgm",
        "person-d/0.pgm",
    ]
    facespace("remove", "m.fsp", *names)
    for person in PEOPLE[:2]:
        (facespace.folder / "faces" / person / "0.pgm").unlink()
    train(facespace, "fresh.fsp")
    assert_same_model(facespace, "m.fsp", "fresh.fsp")


def test_a_refused_edit_changes_nothing(facespace):
    """Case 30."""
    train(facespace, "m.fsp", PEOPLE[1:])
    before = (facespace.folder / "m.fsp").read_bytes()
    (facespace.folder / "faces/person-a/4.pgm").write_bytes(b"P5 24 24 255\ncut")
    for words, named in (
        (("add", "faces/person-a"), "4.pgm"),
        (("add", "faces/person-a", "--keep-basis"), "4.pgm"),
        (("remove", "person-b", "nobody"), "nobody"),
        (("remove", ""), "empty"),
        (("remove", "queries/person-b.pgm"), "neither"),
        (("remove", "1.pgm"), "several people"),
        (("remove", *PEOPLE[1:]), "leave nobody"),
        (("rename", "nobody", "x"), "nobody"),
    ):
        assert named in facespace.refuses(words[0], "m.fsp", *words[1:])
    assert (facespace.folder / "m.fsp").read_bytes() == before
    assert facespace.json("add", "m.fsp", "faces/person-a", "--skip-bad") == [{"added": 4}]


def start(facespace, *words):
    command = [facespace.path, *words]
    return subprocess.Popen(command, cwd=facespace.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE checksum SET sum = sum + 1", ("info", "m.fsp")),
        ("SELECT * FROM checksum", ("add", "m.fsp", "queries/person-a.pgm", "--label", "new", "--keep-basis")),
    ],
)
def test_another_programs_transaction_is_waited_for(facespace, statement, words):
    train(facespace, "m.fsp")
    other = sqlite3.connect(facespace.folder / "m.fsp", isolation_level=None)
    other.execute("BEGIN")
    other.execute(statement).fetchall()
    process = start(facespace, *words)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.4)
    other.execute("ROLLBACK")
    assert process.wait() == 0


def is_writing(process, model):
    """Whether the process has an unnamed file or a journal open."""
    folder = f"/proc/{process.pid}/fd"
    try:
        return any(
            os.readlink(f"{folder}/{fd}").endswith(("(deleted)", f"{model}-journal")) for fd in os.listdir(folder)
        )
    except OSError:
        return False


@pytest.mark.parametrize("flags", [(), ("--keep-basis",)])
def test_a_kill_leaves_one_whole_model_and_no_other_file(facespace, flags):
    np.save(
        facespace.folder / "faces/many.npy",
        np.random.default_rng(3).integers(0, 256, (9000, 24, 24), np.uint8),
    )
    counts = set()
    for delay in (0, 0.002, 0.005, 0.01, 0.03):
        train(facespace, "m.fsp", method="nearest")
        with start(facespace, "add", "m.fsp", "faces/many.npy", "--label", "crowd", *flags) as process:
            while process.poll() is None and not is_writing(process, "m.fsp"):
                time.sleep(0.0002)
            time.sleep(delay)
            process.kill()
        counts.add(info(facespace)["images"])
        assert files(facespace) == {"m.fsp"}
    assert 40 in counts
    assert counts <= {40, 9040}


def test_writers_all_land_and_readers_see_whole_models(facespace):
    """Case 50."""
    train(facespace, "m.fsp", PEOPLE[:4])
    flags = [(), ("--keep-basis",)]
    writers = [start(facespace, "add", "m.fsp", f"faces/{name}", *flags[i % 2]) for i, name in enumerate(PEOPLE[4:])]
    while any(writer.poll() is None for writer in writers):
        facts = info(facespace)
        assert facts["images"] == 4 * len(facts["people"])
    for writer in writers:
        message = writer.communicate()[1]
        assert writer.returncode == 0, message
    assert info(facespace)["people"] == PEOPLE


def test_an_edit_follows_a_link_and_keeps_the_permissions(facespace):
    train(facespace, "m.fsp")
    (facespace.folder / "m.fsp").chmod(0o640)
    (facespace.folder / "link.fsp").symlink_to("m.fsp")
    facespace("remove", "link.fsp", "person-a")
    assert info(facespace)["people"] == PEOPLE[1:]
    assert (facespace.folder / "m.fsp").stat().st_mode & 0o777 == 0o640
