"""Sets of pictures as people really have them: mixed, tiny, duplicated or partly blank."""

import shutil
import typing
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

import facespace
from facespace import Recognizer, _options

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")
every_method = pytest.mark.parametrize("method", typing.get_args(_options.Method))


def distances(model, images):
    return np.array([[near.distance for near in answer.candidates] for answer in model.identify(images, top=99)])


def test_one_size_is_chosen_and_kept_for_every_query(faces, tmp_path):  # Case 1.
    sizes = [(80, 80), (92, 112), (300, 200)]
    paths = [tmp_path / f"{i}.png" for i in range(3)]
    for path, size, picture in zip(paths, sizes, faces.by_person[:, 0], strict=False):
        Image.fromarray(picture).resize(size).save(path)
    Recognizer("eigenfaces").fit(paths, [0, 1, 2]).save(tmp_path / "m.fsp")
    model = facespace.load(tmp_path / "m.fsp")
    assert model.mean_picture().shape == (112, 92)
    assert distances(model, paths)[:, 0].max() < 0.1
    with pytest.raises(facespace.DataError, match=r"0\.png.*80x80.*92x112"):
        Recognizer("eigenfaces", strict_size=True).fit(paths, [0, 1, 2])


def test_a_memory_mapped_stack_of_pictures_is_read_and_not_written(faces, tmp_path):  # Case 5.
    np.save(tmp_path / "x.npy", faces.train)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r+")
    model, plain = (Recognizer(preprocess="equalize").fit(x, faces.labels) for x in (mapped, faces.train))
    assert_array_equal(distances(model, mapped), distances(plain, faces.train))
    assert_array_equal(mapped, faces.train)


def test_one_picture_in_every_colour_type_depth_and_name_is_one_picture(faces, tmp_path):  # Cases 6, 7 and 9.
    picture = faces.test[0]
    for mode in ("L", "RGB", "RGBA", "P"):
        Image.fromarray(picture).convert(mode).save(tmp_path / f"{mode}.png")
    Image.fromarray(picture * np.uint16(257)).save(tmp_path / "deep.png")
    ten_bits = np.rint(picture * (1023 / 255)).astype(">u2")
    (tmp_path / "ten.pgm").write_bytes(b"P5 32 40 1023\n" + ten_bits.tobytes())
    for name in ("subject01.happy", "a.png"):
        Image.fromarray(picture).save(tmp_path / name, "GIF")
    mixed = [tmp_path, picture[..., np.newaxis], faces.test[2]]
    model = Recognizer("eigenfaces").fit(mixed, [0] * 9 + [1])
    assert_allclose(model.mean_picture(), 0.9 * picture + 0.1 * faces.test[2], atol=0.02)
    assert Recognizer().fit(faces.train, faces.labels).predict(tmp_path).tolist() == [0] * 8


@pytest.mark.parametrize("white", [15, 100, 300, 1023, 4095])
@pytest.mark.parametrize("kind", ["P2", "P5", "P6"])
def test_a_deep_picture_with_more_pixels_than_levels_is_scaled(tmp_path, kind, white):  # Case 7.
    values = np.random.default_rng(1).integers(0, white + 1, (80, 70))
    stored = values.repeat(3 if kind == "P6" else 1).astype(">u2" if white > 255 else np.uint8)
    body = " ".join(map(str, stored)).encode() + b"\n" if kind == "P2" else stored.tobytes()
    (tmp_path / "a.pnm").write_bytes(f"{kind} 70 80 {white}\n".encode() + body)
    model = Recognizer("eigenfaces").fit([tmp_path / "a.pnm", 0 * values], [0, 1])
    assert_allclose(2 * model.mean_picture(), 255 * values / white, atol=0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_landmarks_refer_to_the_upright_picture(faces, tmp_path, orientation):  # Case 8.
    upright, eyes = np.kron(faces.test[0], np.ones((4, 4), np.uint8)), [(40, 60), (85, 62)]
    stored = Image.fromarray(upright)
    stored.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = Image.Exif()
    exif[0x0112] = orientation
    ImageOps.exif_transpose(stored).save(tmp_path / "a.jpg", exif=exif, quality=100)
    facespace.write_landmarks(tmp_path / "a.pts", eyes)
    [found], [expected] = facespace.align(tmp_path / "a.jpg"), facespace.align(upright, eyes)
    assert_allclose(found.crop, expected.crop.astype(float), atol=2)


@pytest.mark.parametrize("form", [str, Path])
def test_any_script_may_name_a_picture_a_list_or_a_model(folder, tmp_path, form):  # Case 10.
    names = ["Zoë Ng", "שרה", "李 明"]
    root = tmp_path / " ".join(names)
    for number, name in enumerate(names):
        (root / name).mkdir(parents=True)
        shutil.copy(folder / f"p{number}/0.png", root / name / f"{name}.png")
    listing, saved = (form(root / f"{root.name}.{extension}") for extension in ("csv", "fsp"))
    Path(listing).write_text("".join(f"{name}/{name}.png;{name}\n" for name in names), encoding="utf-8")
    for source in (form(root), listing):
        Recognizer().fit(source).save(saved)
        assert [facespace.load(saved).predict(form(root / name / f"{name}.png")) for name in names] == names


def test_no_label_reads_as_a_stranger(faces):  # Cases 15 and 21.
    for odd in (["unknown", "None", *"abcdefgh"], range(-1, 9)):
        model = Recognizer("eigenfaces").fit(faces.train[:40], np.repeat(odd, 4))
        member, stranger = model.identify(faces.test[[0, -1]])
        assert (member.verdict, member.label, stranger.label) == ("match", odd[0], None)
        true = np.linalg.norm(model.project(faces.train[:40]) - model.project(faces.test[-1]), axis=1)
        [nearest] = stranger.candidates
        assert (nearest.label, nearest.distance) == (odd[true.argmin() // 4], pytest.approx(true.min(), rel=1e-3))


def test_everybody_keeps_their_label_whatever_the_folders_order(folder, tmp_path):  # Case 17.
    for people in ([1, 2, 3], [3, 0, 2, 1]):
        root = tmp_path / str(len(people))
        for person in people:
            shutil.copytree(folder / f"p{person}", root / f"p{person}")
        assert Recognizer().fit(root).predict([folder / f"p{i}/0.png" for i in (1, 2, 3)]).tolist() == [
            "p1",
            "p2",
            "p3",
        ]


def test_the_threshold_and_its_cost_are_saved(faces, tmp_path):  # Case 20.
    model = Recognizer(false_accept=0.05).fit(faces.train, faces.labels)
    model.save(tmp_path / "m.fsp")
    before, after = model.info(), facespace.load(tmp_path / "m.fsp").info()
    assert (after.calibrated, after.threshold, after.false_reject) == (True, before.threshold, before.false_reject)
    assert f"{after.false_reject:.0%}" in str(after)


@pytest.mark.parametrize("images", range(10, 21))
def test_fisherfaces_train_on_one_or_two_pictures_each(faces, images):  # Cases 33 and 34.
    pictures, labels = faces.by_person[:10, :2].swapaxes(0, 1).reshape(-1, 40, 32)[:images], np.arange(images) % 10
    with pytest.warns(facespace.FacespaceWarning) as caught:
        model = Recognizer("fisherfaces").fit(pictures, labels)
    assert any("principal axes" in str(warning.message) for warning in caught) == (images == 10)
    assert len(model.info().eigenvalues) == 9 and np.isfinite(distances(model, faces.test)).all()
    assert model.score(pictures, labels) == model.score(faces.test[:20], faces.truth[:20]) == 1


@pytest.mark.parametrize("method", ["eigenfaces", "eigenfilters"])
def test_one_person_can_be_verified(faces, method):  # Case 35.
    model = Recognizer(method).fit(faces.train[:4], ["ann"] * 4)
    same = [bool(model.verify(picture, label="ann")) for picture in faces.test]
    assert any(same[:2]) and not any(same[2:])


@every_method
def test_copies_alone_still_give_a_usable_model(faces, method):  # Case 36.
    model = Recognizer(method).fit(faces.by_person[:, [0, 0, 0]].reshape(-1, 40, 32), np.repeat(range(12), 3))
    assert np.isfinite(distances(model, faces.test)).all()
    assert model.score(faces.test, faces.truth) == 1


@every_method
@pytest.mark.parametrize("preprocess", [None, "tan-triggs,normalize"])
def test_a_black_picture_and_a_flat_border_stay_finite(faces, method, preprocess):  # Case 37.
    images = np.pad(faces.train, [(0, 0), (4, 4), (4, 4)], constant_values=200)
    images[5, 8:] = 0
    model = Recognizer(method, preprocess=preprocess).fit(images, faces.labels)
    assert np.isfinite(distances(model, [*images, 0 * images[0]])).all()
    assert model.score(images[8:], faces.labels[8:]) == 1
    with pytest.raises(facespace.DataError, match="identical"):
        model.fit(images[[0] * 6], [0, 0, 1, 1, 2, 2])


def test_given_labels_never_change(faces):  # Case 57.
    # The last is called bob, though it shows ann.
    known, names = faces.train[[0, 4, 1]], ["ann", "cy", "bob"]
    model = facespace.label(known, faces.train[[2, 3, 5, 6]], labels=names).recognizer()
    assert model.predict(known).tolist() == names


def test_a_found_box_cuts_out_a_face_that_is_recognised(orl):  # Case 58.
    def cut_out(picture, scale):
        face = np.asarray(Image.fromarray(picture).resize((92 * scale, 112 * scale)))
        scene = np.pad(face, [(0, 40), (70, 10)], constant_values=50)
        x, y, width, height = facespace.detect(scene)[0].box
        assert 0 <= x <= x + width <= scene.shape[1] and 0 <= y <= y + height <= scene.shape[0]
        return scene[y : y + height, x : x + width]

    model = Recognizer().fit([cut_out(picture, 1) for picture in orl[1:7, :3].reshape(-1, 112, 92)], np.arange(18) // 3)
    assert model.predict([cut_out(picture, 2) for picture in orl[1:7, 3]]).tolist() == list(range(6))
