"""label, group and withdraw."""

import csv
import json
import random
import subprocess

import cv2
import numpy as np
import pytest


@pytest.fixture(scope="module")
def poses(data, tmp_path_factory):
    """pointing04's boxes under names that tell nothing: (path, person, is frontal)."""
    folder = tmp_path_factory.mktemp("poses")
    paths = sorted((data / "pointing04").glob("*/*.jpg"))
    random.Random(1).shuffle(paths)
    for number, path in enumerate(paths):
        x, y, width, height = map(int, path.with_suffix(".txt").read_text().split()[-4:])
        picture = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        box = picture[max(y - height // 2, 0) : y + height // 2, max(x - width // 2, 0) : x + width // 2]
        cv2.imwrite(str(folder / f"{number}.pgm"), box)
    return [(folder / f"{i}.pgm", path.parent.name, path.stem.endswith("+0+0")) for i, path in enumerate(paths)]


def label(facespace, images):
    """Each unlabelled image's true and found label."""
    (facespace.folder / "known.txt").write_text("".join(f"{path};{name}\n" for path, name, given in images if given))
    (facespace.folder / "others.txt").write_text("".join(f"{path}\n" for path, _, given in images if not given))
    answers = facespace.json("label", "known.txt", "others.txt")
    return list(zip([name for _, name, given in images if not given], [a["label"] for a in answers], strict=True))


def test_one_frontal_view_names_the_other_poses(facespace, poses):
    assert np.mean([true == found for true, found in label(facespace, poses)]) >= 0.9


def test_people_without_a_label_get_none(facespace, poses):
    results = label(facespace, [(path, name, frontal and name > "Person05") for path, name, frontal in poses])
    assert np.mean([found is not None for true, found in results if true <= "Person05"]) <= 0.1


def test_a_strangers_channel_stays_apart_among_few_people(facespace, poses):
    for first in range(1, 16, 3):
        names = [f"Person{first + i:02}" for i in range(3)]
        few = [(path, name, frontal and name == names[0]) for path, name, frontal in poses if name in names]
        assert np.mean([found is not None for true, found in label(facespace, few) if true != names[0]]) <= 0.15


def test_one_frontal_light_names_the_other_lights(facespace, data):
    images = [(path, path.parent.name, "A+000E+00" in path.name) for path in (data / "extyaleb").glob("*/*.png")]
    assert np.mean([true == found for true, found in label(facespace, images)]) >= 0.99


@pytest.fixture
def sweeps(facespace):
    """Three textures that each slide by in 20 steps. The first two have a labelled picture."""
    for name in ("known/ann", "known/<b>=bo", "others"):
        (facespace.folder / name).mkdir(parents=True)
    for seed, folder in enumerate(("known/ann", "known/<b>=bo", "others")):
        texture = cv2.resize(np.random.default_rng(seed).uniform(0, 255, (16, 40)), (120, 48)).astype(np.uint8)
        for step in range(20):
            path = facespace.folder / (folder if step == 0 else "others") / f"{seed}-{step}.png"
            cv2.imwrite(str(path), texture[:, 2 * step : 2 * step + 48])


def test_a_correction_reroutes_and_a_model_forgets_the_guesses(facespace, sweeps):  # Case 57.
    def listed(name):
        with open(facespace.folder / name, newline="") as file:
            return {row["path"].split("/")[-1]: row for row in csv.DictReader(file, delimiter=";")}

    facespace("label", "known", "others", "-o", "names.csv", "--model", "m.fsp")
    rows = listed("names.csv")
    assert [rows[f"{seed}-19.png"]["label"] for seed in range(3)] == ["ann", "<b>=bo", ""]
    assert facespace.json("info", "m.fsp")[0]["images"] == 40

    rows["2-3.png"]["label"] = "cy"
    rows["0-15.png"]["label"] = "di"
    with open(facespace.folder / "names.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows["0-0.png"]))
        writer.writeheader()
        writer.writerows(rows.values())
    assert "input" in facespace.refuses("label", "names.csv", "-o", "names.csv")
    facespace("label", "names.csv", "-o", "better.csv", "--model", "m.fsp")
    rows = listed("better.csv")
    assert [rows[f"{name}.png"]["label"] for name in ("0-1", "0-19", "2-19")] == ["ann", "di", "cy"]
    assert facespace.json("withdraw", "m.fsp")[0]["images"] == 4


def test_group_clusters_and_the_report_keeps_labels_as_text(facespace, sweeps):
    groups = {(answer["path"].split("/")[1][0], answer["group"]) for answer in facespace.json("group", "others")}
    assert len(groups) == len({group for _, group in groups} - {None}) == 3
    facespace("label", "known", "others", "--report", "page.html")
    page = (facespace.folder / "page.html").read_text()
    assert all(words in page for words in ("To review", "New groups", "<svg", "&lt;b&gt;=bo"))
    assert "<b>=bo" not in page


def test_a_video_is_labelled_frame_by_frame(facespace, sweeps):
    names = [*(f"0-{step}" for step in range(1, 20)), "2-5"]
    stream = b"".join((facespace.folder / f"others/{name}.png").read_bytes() for name in names)
    command = [facespace.path, "label", "known", "-", "--json"]
    lines = subprocess.run(command, cwd=facespace.folder, input=stream, capture_output=True, check=True).stdout
    assert [json.loads(line)["label"] for line in lines.splitlines()] == ["ann"] * 19 + [None]
