"""Every form of pictures and labels."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import facespace


def eigenfaces(**options):
    return facespace.Recognizer("eigenfaces", closed_set=True, **options)


@pytest.fixture(scope="module")
def model(faces):
    return eigenfaces().fit(faces.train, faces.labels)


def padded(images):
    return np.pad(images, 3)[3:-3, 3:-3, 3:-3]


def read_only(images):
    return np.frombuffer(images.tobytes(), images.dtype).reshape(images.shape)


def unaligned(images):
    return np.frombuffer(b"x" + images.astype(float).tobytes(), offset=1).reshape(images.shape)


FORMS = {
    "crop": padded,
    "fortran": np.asfortranarray,
    "transpose": lambda images: images.T.copy().T,
    "negative stride": lambda images: images[:, ::-1].copy()[:, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "big-endian 16-bit": lambda images: (images * np.uint16(257)).astype(">u2"),
    "int64": lambda images: images.astype(np.int64),
    "float16": lambda images: images.astype(np.float16),
    "0 to 1": lambda images: images / np.float32(255),
    "one channel": lambda images: images[..., np.newaxis],
    "rgb": lambda images: np.stack([images] * 3, axis=-1),
    "opaque rgba": lambda images: np.stack([images] * 3 + [images | 255], axis=-1),
    "list": lambda images: list(padded(images)),
    "nested lists": lambda images: images.tolist(),
    "pil": lambda images: [Image.fromarray(image) for image in images],
    "pil palette": lambda images: [Image.fromarray(image).convert("P") for image in images],
    "pil 16-bit": lambda images: [Image.fromarray(image * np.uint16(257)) for image in images],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_gives_the_same_model_and_answers(faces, model, form):  # Cases 5, 6 and 7.
    expected = model.project(faces.test)
    assert_array_equal(eigenfaces().fit(form(faces.train), faces.labels).project(faces.test), expected)
    assert_array_equal(model.project(form(faces.test)), expected)
    assert_allclose(model.project([form(faces.test)[5]]), expected[5:6], atol=1e-2)


def test_one_picture_gets_one_result_and_a_collection_many(faces, folder, model):
    picture, path = faces.train[4], folder / "p1" / "0.png"
    for one in (picture, picture.ravel(), np.dstack([picture] * 3), Image.open(path), path, str(path)):
        assert model.predict(one) == model.identify(one).label == 1
        assert type(model.predict(one)) is int
    flat = picture.reshape(1, -1) / 255
    for many in ([picture], picture[np.newaxis], flat, list(flat), [path], iter([path]), pd.Series([path])):
        assert model.predict(many).tolist() == [1]
    assert [answer.label for answer in model.identify([path.parent, faces.train[0]])] == [1, 1, 1, 1, 0]
    assert model.identify([]) == []
    assert model.predict(faces.test[:0]).shape == (0,)


def test_a_memory_map_and_a_table_are_vectors(faces, tmp_path):
    np.save(tmp_path / "x.npy", faces.train.reshape(len(faces.train), -1))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    model = facespace.Recognizer(closed_set=True).fit(mapped, faces.labels)
    assert model.info().method == "nearest"
    assert_array_equal(model.predict(pd.DataFrame(mapped)), faces.labels)
    assert model.predict(mapped[9]) == 2


def test_the_model_does_not_depend_on_the_callers_array(faces, model):
    images = faces.train.copy()
    own = eigenfaces().fit(images, faces.labels)
    assert_array_equal(images, faces.train)
    images[:] = 0
    assert_array_equal(own.mean_picture(), model.mean_picture())


def test_contiguous_bytes_are_not_copied_for_a_query(run_python):
    run_python("""
import resource, numpy as np, facespace
images = np.random.default_rng(0).integers(0, 255, (3000, 128, 128), np.uint8)
model = facespace.Recognizer("eigenfaces", closed_set=True).fit(images[:4], range(4))
model.predict(images[:200])
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
model.predict(images)
assert (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 < images.nbytes / 3
""")


def test_bgr_applies_to_arrays_but_not_to_pil_images(faces):  # Case 6.
    rgb = np.dstack([faces.train[0], faces.train[4], faces.train[8]])
    expected = eigenfaces().fit(faces.train, faces.labels).project(rgb)
    model = eigenfaces(bgr=True).fit(faces.train, faces.labels)
    assert_array_equal(model.project(rgb[..., ::-1]), expected)
    assert_array_equal(model.project(Image.fromarray(rgb)), expected)
    assert not np.allclose(model.project(rgb), expected)


def test_a_pil_image_is_turned_upright(faces, model, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(faces.test[0])).save(tmp_path / "turned.png", exif=exif)
    assert_array_equal(model.project(Image.open(tmp_path / "turned.png")), model.project(faces.test[0]))


@pytest.mark.parametrize(
    "people",
    [
        ["Zoë", "007", "7", "a b", "<i>"],
        [2**53 + 1, 2**63 - 1, 5, 5 + 2**32, -1],
        [2**64 - 1, 2**63, -1, 0, 10**30],
        [0.1, -2.5, 1e300, 3.0, 1 / 3],
        [True, False],
    ],
    ids=["text", "int64", "huge", "real", "boolean"],
)
def test_labels_come_back_as_they_went_in(faces, tmp_path, people):  # Cases 14 and 15.
    images = faces.by_person[: len(people), 0]
    eigenfaces().fit(images, people).save(tmp_path / "m.fsp")
    model = facespace.load(tmp_path / "m.fsp")
    for found in (model.predict(images).tolist(), [answer.label for answer in model.identify(images)]):
        assert [(type(label), label) for label in found] == [(type(label), label) for label in people]


@pytest.mark.parametrize("form", [list, tuple, pd.Series, np.uint8, np.int64, np.vstack])
def test_labels_may_be_any_sequence(faces, form):  # Case 16.
    assert_array_equal(eigenfaces().fit(faces.train, form(faces.labels)).predict(faces.test), faces.truth)


def test_labels_come_from_folders_names_or_a_file(folder, tmp_path):
    assert eigenfaces().fit(folder).info().people == [f"p{i}" for i in range(12)]
    assert eigenfaces().fit(folder, label_from=r"(\d)\.png").info().people == ["0", "1", "2", "3"]
    (tmp_path / "labels.txt").write_text("a\nb\n" * 24)
    assert eigenfaces().fit(folder, str(tmp_path / "labels.txt")).info().people == ["a", "b"]


def test_a_name_that_is_not_utf8_survives(folder, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    for old, new in (("p0", name), ("p1", "李")):
        shutil.copytree(folder / old, tmp_path / "people" / new)
    eigenfaces().fit(tmp_path / "people").save(tmp_path / name)
    assert facespace.load(tmp_path / name).predict(folder / "p0" / "1.png") == name


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (None, "is None"),
        ([np.zeros((40, 32)), None], r"\[1\]: is None"),
        ("nowhere.png", "nowhere.png: there is no such file"),
        ("a\0.png", "not a path"),
        (np.full((40, 32), np.nan), "NaN"),
        (np.zeros((0, 0)), "empty"),
        (np.zeros((2, 0, 5)), "empty"),
        (np.zeros((40, 32), complex), "complex"),
        (np.zeros((1, 1, 1, 40, 32)), "shape"),
        (np.zeros((2, 3, 40, 32)), "channels"),
        ([np.zeros((3, 40, 32))], "shape"),
        ([[[1, 2], [3]]], "not an array"),
        (np.zeros(7), "7 values"),
    ],
)
def test_bad_pictures_are_refused(model, images, message):  # Cases 4 and 11.
    for call in (model.predict, model.identify, lambda images: model.add(images, 99)):
        with pytest.raises(facespace.DataError, match=message):
            call(images)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 2], "3 images but 2 labels"),
        ([1, "1", 2], "mixed"),
        ([1, None, 2], "None cannot"),
        ([1, np.nan, 2], "nan cannot"),
        (["a", "", "b"], "'' cannot"),
        (None, "no label"),
    ],
)
def test_bad_labels_are_refused(faces, labels, message):  # Case 16.
    with pytest.raises(facespace.DataError, match=message):
        eigenfaces().fit(faces.train[:3], labels)


def test_a_damaged_file_stops_the_work_unless_it_may_be_skipped(folder, model, tmp_path):
    shutil.copytree(folder, tmp_path / "people")
    (tmp_path / "people/p3/1.png").write_bytes(b"")
    with pytest.raises(facespace.DataError, match=r"(?s)p3/1\.png.*skip_bad"):
        eigenfaces().fit(tmp_path / "people")
    with pytest.warns(facespace.FacespaceWarning, match=r"p3/1\.png") as caught:
        assert eigenfaces(skip_bad=True).fit(tmp_path / "people").info().images == 47
    assert caught[0].filename == __file__
    answers = model.identify(tmp_path / "people/p3", skip_bad=True)
    assert [(answer.label, bool(answer.error)) for answer in answers[:2]] == [(3, False), (None, True)]
    assert answers[1].verdict == "error"
