"""Photos as people take them: close, sideways, crowded, or with somebody in the background."""

import resource
import subprocess

import pytest
from PIL import Image

PEOPLE = range(5, 13)


def imm(data, person, view):
    return Image.open(next(data.glob(f"imm/{person:02}-{view}?.jpg")))


def enrol(facespace, picture_of, *options):
    for person in PEOPLE:
        (facespace.folder / f"staff/p{person}").mkdir(parents=True)
        for view in (1, 5):
            picture_of(person, view).save(facespace.folder / f"staff/p{person}/{view}.jpg")
    facespace("train", "staff", "-o", "m.fsp", *options)
    return facespace.json("info", "m.fsp")[0]


def nearest(facespace, *arguments):
    return [answer["candidates"][0]["label"] for answer in facespace.json("identify", "m.fsp", *arguments)]


def close_up(facespace, data, person, view, side):
    (found,) = facespace.json("detect", imm(data, person, view).filename, "--top", 1)
    x, y, width, height = found["faces"][0]["box"]
    box = (x - width // 5, y - height // 4, x + width * 6 // 5, y + height * 23 // 20)
    return imm(data, person, view).crop(box).resize((side, side))


@pytest.fixture
def staff(facespace, data):
    enrol(facespace, lambda person, view: imm(data, person, view))


@pytest.mark.parametrize(("side", "kind"), [(600, "photos"), (100, "crops")])
def test_people_enrolled_from_close_ups_are_named_in_whole_photos(facespace, data, side, kind):
    info = enrol(facespace, lambda person, view: close_up(facespace, data, person, view, side))
    assert info["options"]["treat-as"] == kind
    photos = [imm(data, person, 2).filename for person in PEOPLE]
    assert nearest(facespace, *photos, "--face", 1) == [f"p{person}" for person in PEOPLE]


@pytest.mark.parametrize("method", ["eigenfilters", "eigenfaces", "lbph"])
def test_a_model_of_crops_finds_the_faces_in_a_photo(facespace, data, tmp_path, method):
    facespace("train", *(data / f"orl/s{person}" for person in range(1, 9)), "--method", method, "-o", "m.fsp")
    photo = Image.new("L", (640, 480), 40)
    photo.paste(Image.open(data / "orl/s2/3.pgm").resize((115, 140)), (50, 200))
    photo.paste(Image.open(data / "orl/s5/3.pgm"), (400, 60))
    photo.save(tmp_path / "photo.png")
    Image.open(data / "orl/s7/3.pgm").resize((276, 336)).save(tmp_path / "large-crop.png")
    assert nearest(facespace, "photo.png", "large-crop.png") == ["s2", "s5", "s7"]
    crop = facespace.json("identify", "m.fsp", "photo.png", "large-crop.png")[2]
    assert (crop["verdict"], crop["box"]) == ("match", None)
    assert "shows 2 faces" in facespace.refuses("add", "m.fsp", "photo.png", "--label", "s2")


@pytest.mark.usefixtures("staff")
@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_photo_may_lie_on_its_side(facespace, data, tmp_path, angle):
    for person in PEOPLE:
        imm(data, person, 2).save(tmp_path / f"upright{person:02}.png")
        imm(data, person, 2).rotate(angle, expand=True).save(tmp_path / f"turned{person:02}.png")
    upright, turned = (
        facespace.json("identify", "m.fsp", *sorted(tmp_path.glob(f"{name}*")), "--face", 1)
        for name in ("upright", "turned")
    )
    for before, after in zip(upright, turned, strict=True):
        x, y, w, h = before["box"]
        expected = {90: [y, 640 - x - w, h, w], 180: [640 - x - w, 480 - y - h, w, h], 270: [480 - y - h, x, h, w]}
        assert (after["label"], after["box"]) == (before["label"], expected[angle])


@pytest.mark.usefixtures("staff")
def test_the_dominant_face_is_used_and_another_can_be_picked(facespace, data, tmp_path):
    for name, scale in (("background.png", 0.4), ("pair.png", 0.8)):
        photo = Image.new("RGB", (1200, 480), "white")
        photo.paste(imm(data, 5, 2))
        photo.paste(imm(data, 6, 2).resize((int(640 * scale), int(480 * scale))), (660, 0))
        photo.save(tmp_path / name)

    def same(*arguments):
        return facespace.json("verify", "m.fsp", *arguments)[0]["same"]

    assert same("background.png", "p5")
    assert "--face N" in facespace.refuses("verify", "m.fsp", "pair.png", "p5")
    assert [same("pair.png", "p6", "--face", number) for number in (1, 2)] == [False, True]
    assert same("staff/p6/1.jpg", "pair.png", "--face", 2)
    assert [same("pair.png", "background.png", "--face", numbers) for numbers in ("2,2", "2,1")] == [True, False]
    assert nearest(facespace, "pair.png", "--face", 2) == ["p6"]
    assert "count from 1" in facespace.refuses("identify", "m.fsp", "pair.png", "--face", 0)
    assert "has no face 2" in facespace.refuses("add", "m.fsp", "staff/p6/1.jpg", "--label", "x", "--face", 2)
    facespace("add", "m.fsp", "pair.png", "--label", "twin", "--face", 2)
    assert nearest(facespace, "pair.png") == ["p5", "twin"]


@pytest.mark.usefixtures("staff")
def test_small_faces_are_found_in_a_large_photo(facespace, data, tmp_path):
    photo = Image.new("L", (4000, 4000), 90)
    for k in range(40):
        photo.paste(Image.open(data / f"orl/s{k + 1}/1.pgm").resize((74, 90)), (200 + k % 8 * 400, 500 + k // 8 * 400))
    photo.save(tmp_path / "crowd.jpg")
    assert len(nearest(facespace, "crowd.jpg")) >= 38
    assert len(nearest(facespace, "crowd.jpg", "--min-size", 200)) == 1


@pytest.mark.parametrize("kind", ["crops", "photos"])
def test_a_picture_that_does_not_fit_in_memory_is_named_and_ends_nothing(facespace, data, tmp_path, kind):
    facespace("train", data / "orl/s1", data / "orl/s2", "--treat-as", kind, "-o", "m.fsp")
    Image.new("RGB", (10000, 10000)).save(tmp_path / "large.png", compress_level=1)
    result = subprocess.run(
        [facespace.path, "identify", "m.fsp", "large.png", data / "orl/s1/1.pgm", "--threads", "1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (350 << 20,) * 2),
    )
    assert (result.returncode, "s1/1.pgm" in result.stdout) == (1, True)
    assert "large.png: " in result.stderr
    assert "memory" in result.stderr
