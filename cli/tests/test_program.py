"""The program's verbs on small made-up pictures."""

import csv
import io
import os
import resource
import shutil
import signal
import subprocess
import time

import cv2
import numpy as np
import pytest

NAMES = ["007", "7", "=1+1", "Zoë", "שרה", "李 明"]


@pytest.fixture
def people(facespace):
    """Three 30x40 pictures of each of NAMES, in the folder `people`."""
    random = np.random.default_rng(1)
    for name in NAMES:
        pattern = cv2.resize(random.uniform(40, 210, (8, 6)), (30, 40))
        (facespace.folder / "people" / name).mkdir(parents=True)
        for number in range(3):
            picture = (pattern + random.normal(0, 3, pattern.shape)).astype(np.uint8)
            (facespace.folder / f"people/{name}/{number}.png").write_bytes(cv2.imencode(".png", picture)[1])
    return facespace.folder / "people"


@pytest.fixture
def model(facespace, people):
    facespace("train", people, "-o", "mödel.fsp", "--method", "eigenfaces")
    return facespace.folder / "mödel.fsp"


def test_labels_come_back_as_they_went_in(facespace, people, model):
    assert sorted(facespace.json("info", model)[0]["people"]) == sorted(NAMES)
    paths = [people / name / "1.png" for name in reversed(NAMES)]
    answers = facespace.json("identify", model, *paths, "--top", 99)
    assert [(answer["path"], answer["label"]) for answer in answers] == [(str(p), p.parent.name) for p in paths]
    assert all(len(answer["candidates"]) == len(NAMES) for answer in answers)
    assert "李 明" in facespace("identify", model, paths[0]).stdout
    assert model.stat().st_mode & 0o077 == 0


def test_damaged_files_stop_training_unless_skipped(facespace, people, model):  # Case 3.
    good = model.read_bytes()
    expected = facespace.json("info", model)
    (people / "7/empty.png").touch()
    (people / "007/cut.jpg").write_bytes(cv2.imencode(".jpg", np.eye(64) * 255)[1][:400])
    for name in ("notes.txt", "camera.log", ".DS_Store"):
        (people / "7" / name).write_text("hello")
    message = facespace.refuses("train", people, "-o", model, "--method", "eigenfaces")
    assert all(word in message for word in ("empty.png", "cut.jpg", "--skip-bad"))
    assert model.read_bytes() == good
    assert facespace.json("train", people, "-o", model, "--method", "eigenfaces", "--skip-bad") == expected
    assert "Passed over 3" in facespace("train", people, "-o", "other.fsp", "--skip-bad").stderr

    result = facespace.run("identify", model, people, "--json")
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 18)
    assert "empty.png" in result.stderr


def test_another_size_is_resized_or_in_strict_mode_refused(facespace, people, model):  # Cases 1 and 2.
    picture = cv2.imread(str(people / "7/0.png"))
    cv2.imwrite(str(facespace.folder / "wide.png"), cv2.resize(picture, (40, 30)))
    assert facespace.json("identify", model, "wide.png")[0]["label"] == "7"
    facespace("train", people, "-o", model, "--method", "eigenfaces", "--strict-size")
    message = facespace.refuses("identify", model, "wide.png")
    assert all(word in message for word in ("wide.png", "40x30", "30x40"))


def test_a_damaged_model_is_refused_by_name(facespace, people, model):  # Case 48.
    whole = model.read_bytes()
    middle = len(whole) // 2
    for content in (b"", b"hello" * 100, whole[:middle], whole[:middle] + bytes(8000) + whole[middle + 8000 :]):
        model.write_bytes(content)
        assert model.name in facespace.refuses("identify", model, people)


def test_a_full_disk_leaves_the_old_model(facespace, people, model):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    before = model.read_bytes()
    command = [facespace.path, "train", people, "-o", model, "--method", "fisherfaces"]
    assert subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, check=False).returncode == 1
    assert model.read_bytes() == before
    assert sorted(os.listdir(facespace.folder)) == [model.name, "people"]


def test_ctrl_c_ends_training_and_leaves_nothing(facespace):
    np.save(facespace.folder / "rows.npy", np.random.default_rng(1).integers(0, 256, (6000, 6000), np.uint8))
    (facespace.folder / "labels.txt").write_text("a\nb\n" * 3000)
    command = [facespace.path, "train", "rows.npy", "--labels", "labels.txt", "-o", "m.fsp", "--method", "eigenfaces"]
    with subprocess.Popen(command, cwd=facespace.folder, stderr=subprocess.PIPE) as process:
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) in (130, -signal.SIGINT)
    assert sorted(os.listdir(facespace.folder)) == ["labels.txt", "rows.npy"]


def test_reconstruct_project_and_pictures(facespace, people, model):
    picture = people / "7/0.png"
    rough = facespace.json("reconstruct", model, picture, "--components", 2, "-o", "rough.png")[0]
    difference = cv2.imread(str(facespace.folder / "rough.png")).astype(float) - cv2.imread(str(picture))
    assert rough["error"] == pytest.approx(np.sqrt(np.mean(difference**2)), abs=0.1)
    assert rough["compression"] == 30 * 40 / 2

    shutil.copy(picture, facespace.folder / "=cmd.png")
    header, row = csv.reader(io.StringIO(facespace("project", model, "=cmd.png").stdout))
    assert (len(header), row[0]) == (18, "'=cmd.png")
    assert np.float32(row[1:]).tolist() == facespace.json("project", model, picture)[0]["coefficients"]

    facespace("pictures", model, "-o", "sheet.png", "--components", 3)
    assert cv2.imread(str(facespace.folder / "sheet.png")).shape[1] >= 4 * 30


def test_verify_takes_two_pictures_or_a_name(facespace, people, model):
    first = people / "7/0.png"
    assert facespace.json("verify", model, first, people / "7/1.png")[0]["same"]
    assert not facespace.json("verify", model, first, people / "007/1.png")[0]["same"]
    assert facespace.json("verify", model, first, "7")[0]["same"]
    assert not facespace.json("verify", model, first, "--claim", "Zoë")[0]["same"]
    assert "nobody" in facespace.refuses("verify", model, first, "--claim", "Zed")


def test_vectors_are_matched_as_given(facespace):
    rows = np.random.default_rng(1).normal(1e6, 1, (12, 5))
    np.save(facespace.folder / "rows.npy", rows)
    np.save(facespace.folder / "query.npy", rows[3:4] + 0.01)
    (facespace.folder / "labels.txt").write_text("a\nb\nc\nd\n" * 3)
    assert facespace.json("train", "rows.npy", "--labels", "labels.txt", "-o", "m.fsp")[0]["method"] == "nearest"
    best = facespace.json("identify", "m.fsp", "query.npy")[0]["candidates"][0]
    assert (best["label"], best["distance"]) == ("d", pytest.approx(0.01 * 5**0.5, rel=1e-4))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--method", "eigen"], "eigenfaces"),
        (["--size", "92"], "size"),
        (["--components", "-3"], "components"),
        (["--false-accept", "5"], "0.01"),
        (["--preprocess", "blur"], "blur"),
        (["--compnents", "3"], "--compnents"),
    ],
)
def test_a_bad_option_is_named(facespace, people, options, named):
    assert named in facespace.refuses("train", people, "-o", "m.fsp", *options)


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("trian", "`facespace train`"),
        ("predict m.fsp a.png", "`facespace identify`"),
        ("appearance m.fsa", "`facespace appearance fit`"),
        ("--json info", "command must come before --json"),
        ("train people --ouput m.fsp", "did you mean --output?"),
        ("train people -o m.fsp --color", "did you mean --colour?"),
        ("train people -o m.fsp --method=fisher", "did you mean fisherfaces?"),
        ("train people", "facespace train faces/ -o people.fsp"),
        ("train people -o models/m.fsp", "no folder models"),
        ("train people -o m.fsp --size", "--size: give it once, with a value"),
        ("train people -o m.png", "picture's name"),
    ],
)
def test_a_slip_gets_a_hint(facespace, people, words, hint):
    assert hint in facespace.refuses(*words.split())


def test_a_name_in_brackets_stays_one_name(facespace, people, model):
    facespace("rename", model, "7", "[a,b]")
    assert len(facespace.json("remove", model, "[a,b]")[0]["people"]) == len(NAMES) - 1


def test_edits_and_training_say_whom_they_took_the_pictures_for(facespace, people, model):
    assert "did you mean 'Zoë'?" in facespace.refuses("remove", model, "people/Zoë/")
    assert "Removed 4 images; no longer enrolled: Zoë" in facespace("remove", model, "Zoë", "people/7/0.png").stderr
    assert facespace("add", model, "people/Zoë/1.png").stdout.endswith("as Zoë\n")
    assert "nobody is enrolled as 'Zoe'" in facespace.refuses("verify", model, "people/7/0.png", "Zoe")
    assert "--label-from" in facespace("train", "people/7", "-o", "one.fsp").stderr
