"""Whole photos: align, and training and queries on found faces."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

PEOPLE = range(1, 11)


def scene(data, *faces):
    """Each face is an orl person, a picture's number, a corner and a scale."""
    photo = Image.new("L", (400, 300), 60)
    for person, number, corner, scale in faces:
        face = Image.open(next((data / f"orl/s{person}").glob(f"{number}.*")))
        photo.paste(face.resize((round(92 * scale), round(112 * scale)), Image.BICUBIC), corner)
    return photo


def holds(box, x, y):
    return box[0] <= x < box[0] + box[2] and box[1] <= y < box[1] + box[3]


@pytest.fixture
def photos(data, tmp_path):
    for person in PEOPLE:
        (tmp_path / f"photos/p{person}").mkdir(parents=True)
        for number in range(1, 6):
            photo = scene(data, (person, number, (40 * number, 10 * person), 1 + number / 10))
            photo.save(tmp_path / f"photos/p{person}/{number}.png")
    scene(data, (2, 3, (20, 100), 1.3), (5, 3, (275, 40), 1.0)).save(tmp_path / "two.png")
    scene(data).save(tmp_path / "blank.png")
    return tmp_path / "photos"


@pytest.fixture
def model(facespace, photos):
    assert "whole photos" in facespace("train", photos, "-o", "m.fsp").stderr
    return "m.fsp"


def test_each_face_gets_an_answer_with_its_box(facespace, model):
    large, small, blank = facespace.json("identify", model, "two.png", "blank.png")
    assert (large["label"], small["label"]) == ("p2", "p5")
    assert holds(large["box"], 83, 180)
    assert holds(small["box"], 321, 100)
    assert (blank["verdict"], blank["box"], len(blank["candidates"])) == ("not_a_face", None, 1)
    assert facespace.json("identify", model, "blank.png", "--closed-set")[0]["verdict"] == "not_a_face"


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_refer_to_the_upright_picture(facespace, model, tmp_path, orientation):  # Case 8.
    stored = Image.open(tmp_path / "two.png")
    stored.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = Image.Exif()
    exif[0x0112] = orientation
    ImageOps.exif_transpose(stored).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    assert holds(facespace.json("identify", model, "turned.jpg")[1]["box"], 321, 100)


def test_crops_work_as_queries(facespace, model, data):
    facespace("align", "photos/p3/2.png", "-o", "crops")
    aligned, foreign = facespace.json("identify", model, "crops", next((data / "orl/s3").glob("2.*")))
    assert (aligned["label"], aligned["box"], foreign["label"]) == ("p3", [0, 0, 96, 112], "p3")


def test_the_choice_is_recorded_and_can_be_overridden(facespace, photos):
    def choice(*options):
        facespace("train", photos, "-o", "m.fsp", *options)
        (info,) = facespace.json("info", "m.fsp")
        return info["options"]["treat-as"], info["size"]

    assert choice() == ("photos", [96, 112])
    assert choice("--treat-as", "crops")[0] == "crops"
    assert choice("--method", "eigenfaces") == ("crops", [400, 300])
    assert choice("--method", "eigenfaces", "--treat-as", "photos", "--size", "48x56") == ("photos", [48, 56])


def test_photos_without_one_face_are_named_and_never_enrolled(facespace, photos, tmp_path):
    for name in ("two.png", "blank.png"):
        shutil.copy(tmp_path / name, photos / "p1")
    messages = facespace("train", photos, "-o", "m.fsp").stderr
    assert "p1/two.png: shows 2 faces" in messages
    assert "p1/blank.png: no face" in messages
    assert facespace.json("info", "m.fsp")[0]["images"] <= 50
    assert "shows 2 faces" in facespace.refuses("verify", "m.fsp", "two.png", photos / "p2/1.png")
    (photos / "nobody").mkdir()
    shutil.copy(tmp_path / "blank.png", photos / "nobody")
    assert "nobody/blank.png" in facespace.refuses("train", photos, "-o", "m.fsp")
    assert "nobody/blank.png" in facespace.refuses("add", "m.fsp", photos / "nobody")


def test_evaluate_counts_a_test_photo_without_a_face(facespace, photos, tmp_path):
    (tmp_path / "test.csv").write_text("photos/p2/1.png;p2\nblank.png;p1\n")
    messages = facespace("evaluate", photos, "--test", "test.csv", "--method", "eigenfilters,eigenfaces").stderr
    assert "whole photos" in messages
    assert "blank.png" not in messages


def test_draw_writes_copies_and_spares_its_inputs(facespace, model, tmp_path):
    facespace("identify", model, "two.png", "--draw", "drawn.png")
    drawn = np.asarray(Image.open(tmp_path / "drawn.png"))
    assert drawn.shape == (300, 400, 3)
    assert (drawn[..., 0] != drawn[..., 1]).any()
    facespace("identify", model, "photos", "--draw", "drawn")
    assert len(list((tmp_path / "drawn").glob("*/*.png"))) == 50
    assert "also an input" in facespace.refuses("identify", model, "two.png", "--draw", "two.png")
    assert "also an input" in facespace.refuses("identify", model, "photos", "--draw", "photos")
    assert "folder" in facespace.refuses("identify", model, "photos", "--draw", "one.png")


def test_align_keeps_labels_and_inputs(facespace, photos, tmp_path):
    assert "also an input" in facespace.refuses("align", photos, "-o", photos)
    (tmp_path / "list.csv").write_text("photos/p1/1.png;../up\nphotos/p2/1.png;../up\ntwo.png;p2\n")
    crops = [line["crop"] for line in facespace.json("align", "list.csv", "-o", "out")]
    assert crops == ["out/_._up/1.png", "out/_._up/1-2.png", "out/two-face1.png", "out/two-face2.png"]
    assert "blank.png: no face" in facespace.refuses("align", "blank.png", "-o", "out")


@pytest.mark.parametrize("pattern", ["bioid/*0000.png", "imm/01-1m.jpg", "lfpw/testset/*0001.jpg"])
def test_given_landmarks_agree_with_found_ones(facespace, data, pattern):
    picture = next(data.glob(pattern))
    given, found = (
        np.array([*line["eyes"], line["mouth"]])
        for options in ([], ["--ignore-landmarks"])
        for line in facespace.json("align", picture, "-o", "out", *options)[:1]
    )
    assert 0 < np.abs(given - found).max() < 0.25 * np.linalg.norm(given[0] - given[1])


def test_align_reads_eyes_from_a_list_or_beside_the_picture(facespace, tmp_path):
    Image.new("L", (200, 200)).save(tmp_path / "a.png")
    (tmp_path / "list.csv").write_text("path,x0,y0,x1,y1\na.png,70,80,120,85\n")
    assert facespace.json("align", "list.csv", "-o", "out")[0]["eyes"] == [[70, 80], [120, 85]]
    (tmp_path / "a.eye").write_text("#LX\tLY\tRX\tRY\n130\t90\t60\t95\n")
    assert facespace.json("align", "a.png", "-o", "out")[0]["eyes"] == [[60, 95], [130, 90]]


def test_eigenfeatures_bear_a_covered_third(facespace, data, tmp_path):
    paths = [[next((data / f"orl/s{s}").glob(f"{i}.*")) for i in range(1, 11)] for s in range(1, 41)]
    (tmp_path / "train.csv").write_text("".join(f"{p};{p.parent.name}\n" for own in paths for p in own[:5]))
    tests = [path for own in paths for path in own[5:]]
    covered = np.array([[Image.open(path) for path in tests]] * 2, np.uint8)
    covered[0, :, :37] = 128
    covered[1, :, -37:] = np.random.default_rng(1).integers(0, 256, (200, 37, 92))
    np.save(tmp_path / "covered.npy", covered.reshape(-1, 112, 92))

    def errors(method):
        facespace("train", "train.csv", "--method", method, "-o", "m.fsp")
        nearest = [a["candidates"][0]["label"] for a in facespace.json("identify", "m.fsp", "covered.npy")]
        return (np.reshape(nearest, (2, -1)) != [path.parent.name for path in tests]).sum(axis=1)

    assert (2 * errors("eigenfeatures") <= errors("eigenfaces")).all()
