"""facespace detect and facespace detect train."""

import json

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw


@pytest.fixture
def eigenfaces(facespace, tmp_path):
    """A model of 12 x 10 patterns, a scene that holds one of them at (30, 17), and the model's axes."""
    random = np.random.default_rng(1)
    patterns = random.integers(0, 256, (6, 10, 12), np.uint8) // 128 * 255
    np.save(tmp_path / "patterns.npy", patterns)
    (tmp_path / "labels.txt").write_text("a\na\nb\nb\nc\nc\n")
    facespace("train", "patterns.npy", "--labels", "labels.txt", "--method", "eigenfaces", "-o", "e.fsp")
    scene = random.integers(100, 156, (50, 64), np.uint8)
    scene[17:27, 30:42] = patterns[0]
    Image.fromarray(scene).save(tmp_path / "scene.png")
    rows = patterns.reshape(6, -1)
    return scene, np.linalg.svd(rows - rows.mean(0), full_matrices=False)[2][:5]


def test_dffs_writes_the_taught_map_and_draws_its_minima(facespace, eigenfaces, tmp_path):
    scene, axes = eigenfaces
    dffs = ("detect", "scene.png", "--model", "e.fsp", "--method", "dffs")
    [result] = facespace.json(*dffs, "--map", "map.npy", "--draw", "boxes.png")
    f = sliding_window_view(scene, (10, 12)).reshape(41, 53, -1)
    f = f / np.linalg.norm(f, axis=2, keepdims=True)
    expected = np.linalg.norm(f - f @ axes.T @ axes, axis=2)
    np.testing.assert_allclose(np.load(tmp_path / "map.npy"), expected, atol=1e-5)
    assert len(result["faces"]) == 5
    assert result["faces"][0]["box"] == [30, 17, 12, 10]
    red, green, _ = Image.open(tmp_path / "boxes.png").getpixel((30, 17))
    assert green > red + 100
    assert len(facespace.json(*dffs, "--map", "map.png", "--top", 2)[0]["faces"]) == 2
    assert Image.open(tmp_path / "map.png").size == (53, 41)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--model", "e.fsp"], "--method dffs"),
        (["--method", "dffs"], "--model"),
        (["--map", "map.png"], "only with --method dffs"),
        (["--draw", "scene.png"], "overwritten"),
        (["scene.png", "patterns.npy", "--draw", "boxes.png"], "a folder"),
        (["--min-size", 3], "12 or more"),
        (["--top", 0], "1 or more"),
    ],
)
def test_misuse_is_explained(facespace, eigenfaces, words, message):
    assert message in facespace.refuses("detect", "scene.png", *words)


def test_a_damaged_picture_does_not_stop_the_others(facespace, tmp_path):
    Image.new("L", (80, 60), 128).save(tmp_path / "blank.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "blank.png").read_bytes()[:40])
    result = facespace.run("detect", "cut.png", "blank.png", "--json")
    assert result.returncode == 1
    assert "cut.png" in result.stderr
    assert json.loads(result.stdout) == {"path": "blank.png", "faces": []}


def test_boxes_and_eyes_are_in_the_upright_pictures_pixels(facespace, data, tmp_path):
    small = Image.open(data / "yalea/subject02.happy").convert("RGB")
    small.save(tmp_path / "small.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    small.resize((1280, 972)).rotate(90, expand=True).save(tmp_path / "large.jpg", exif=exif)
    [a], [b] = (result["faces"] for result in facespace.json("detect", "small.png", "large.jpg"))
    np.testing.assert_allclose(np.array(b["box"]) / 4, a["box"], atol=5)
    np.testing.assert_allclose(np.array(b["eyes"]) / 4, a["eyes"], atol=2)
    assert a["eyes"][0][0] < a["mouth"][0] < a["eyes"][1][0]


def draw_sign(picture, x, y, side):
    pen = ImageDraw.Draw(picture)
    pen.ellipse((x, y, x + side - 1, y + side - 1), 230)
    pen.rectangle((x + 0.15 * side, y + 0.4 * side, x + 0.85 * side, y + 0.6 * side), 30)
    return picture


def test_patches_train_a_detector_and_blobs_need_none(facespace, tmp_path):
    (tmp_path / "signs").mkdir()
    for side in (30, 40, 50):
        draw_sign(Image.new("L", (side, side), 3 * side), 0, 0, side).save(tmp_path / f"signs/{side}.png")
    assert "3 patches" in facespace("detect", "train", "signs", "-o", "s.fsd", "--effort", 0.01).stderr
    draw_sign(Image.new("L", (200, 150), 110), 90, 40, 64).save(tmp_path / "street.png")
    [sign] = facespace.json("detect", "street.png", "--model", "s.fsd")[0]["faces"]
    np.testing.assert_allclose(sign["box"], [90, 40, 64, 64], atol=6)
    assert sign["eyes"] is None
    assert facespace.json("detect", "street.png", "--method", "blobs")[0]["faces"]
