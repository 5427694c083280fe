"""The same pictures give the same answers however they arrive."""

import base64
import io
import os
import tempfile
from pathlib import Path

import dask.array
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import facespace
import facespace.dask

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


@pytest.fixture(scope="module")
def model(faces):
    return facespace.Recognizer("eigenfaces").fit(faces.train, faces.labels)


def just_written(content, stream):
    stream.write(content)
    return stream


UPLOADS = {
    "bytes": bytes,
    "bytearray": bytearray,
    "memoryview": memoryview,
    "BytesIO": io.BytesIO,
    "at its end": lambda content: just_written(content, io.BytesIO()),
    "data URI": lambda content: "data:image/png;base64," + base64.b64encode(content).decode(),
}


@pytest.mark.parametrize("form", UPLOADS.values(), ids=UPLOADS)
def test_a_files_content_equals_its_path(folder, model, form):
    paths = [folder / f"p{i}/1.png" for i in range(3)]
    uploads = [form(path.read_bytes()) for path in paths]
    assert_array_equal(model.project(uploads), model.project(paths))
    assert model.identify(uploads[2]).label == 2
    assert model.verify(uploads[1], paths[1])
    assert facespace.Recognizer().fit(uploads, list("abc")).predict(paths).tolist() == list("abc")
    assert [answer.label for answer in facespace.dask.identify(model, [uploads[0], uploads[1:]])] == [0, 1, 2]


def test_open_files_and_bytes_that_are_no_picture(folder, model):
    path = folder / "p3/0.png"
    with path.open("rb") as file, tempfile.SpooledTemporaryFile() as spooled:
        assert (model.identify(file).source, file.tell()) == (str(path), 0)
        assert model.predict([just_written(path.read_bytes(), spooled), os.fsencode(path)]).tolist() == [3, 3]
    with path.open() as file, pytest.raises(facespace.DataError, match='"rb"'):
        model.identify(file)
    for bad in (b"", path.read_bytes()[:99], b"<html>\n", "A" * 9999):
        with pytest.raises(facespace.DataError, match=r"^.{9,200}$"):
            model.identify(bad)
    bad, good = model.identify([b"<html>\n", path.read_bytes()], skip_bad=True)
    assert (bad.verdict, bad.error.startswith("images[0]: is not a"), good.label) == ("error", True, 3)


def test_one_embedding_may_be_a_list():
    vectors = np.random.default_rng(0).normal(size=(6, 128)).tolist()
    model = facespace.Recognizer().fit(vectors, list("abcdef"))
    assert model.predict(vectors[1]) == model.predict(tuple(vectors[1])) == "b"
    assert model.verify(vectors[1], vectors[2]).distance > 0
    assert model.add([1] * 128, "g").predict([1.0] * 128) == "g"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_ranges_that_the_values_prove_are_read(faces, model, dtype):
    levels = faces.test.astype(dtype)
    for pictures in (levels / 127.5 - 1, (levels / 255 - 0.5) / 0.5, levels * 257, (levels * 257).astype(int)):
        assert_array_equal(model.project(pictures), model.project(faces.test))


def test_other_ranges_are_refused_but_overshoot_is_not(faces, model, tmp_path):
    levels = faces.test.astype(float)
    centred = levels - levels.mean()
    for pictures in (centred, centred / centred.std(), centred / 255, levels * 16, (levels * 16).astype(np.int16)):
        np.save(tmp_path / "x.npy", pictures)
        for given, name in ((pictures, "images"), (pictures[0], r"images\[0\]"), (tmp_path / "x.npy", "x.npy")):
            with pytest.raises(facespace.DataError, match=name + ": has values from .* 0 to 1 or from 0 to 255"):
                model.predict(given)
    for white in (1, 255):
        assert_array_equal(model.predict((1.2 * levels - 25) * white / 255), faces.truth)


def test_dask_finds_the_range_of_the_whole_array(faces):
    pictures = faces.train.astype(float)
    pictures[:4] /= 255  # A block that is all but black.
    blocks = dask.array.from_array(pictures, chunks=(4, -1, -1))
    alone = facespace.Recognizer("nearest").fit(pictures, faces.labels)
    shared = facespace.dask.fit(facespace.Recognizer("nearest"), blocks, faces.labels)
    assert_array_equal(shared.mean_picture(), alone.mean_picture())
    assert facespace.dask.identify(alone, blocks) == alone.identify(pictures)


@pytest.mark.parametrize("thumbnails", [1, 9])
def test_thumbnails_do_not_set_the_size(faces, thumbnails):
    small = [np.array(Image.fromarray(picture).reduce(4)) for picture in faces.train[12 : 12 + 4 * thumbnails]]
    people = [*faces.labels[:2], *faces.labels[4:5], *faces.labels[12 : 12 + 4 * thumbnails]]
    kept = [*faces.train[:2], faces.train[4]]
    model = facespace.Recognizer("eigenfaces").fit(kept + small, people).remove(*range(3, 3 + thumbnails))
    assert_array_equal(model.mean_picture(), facespace.Recognizer("eigenfaces").fit(kept, people[:3]).mean_picture())


def test_one_persons_huge_pictures_do_not_set_it_either(faces):
    model = facespace.Recognizer("eigenfaces").fit([*faces.train[:2], np.tri(999)], [0, 0, 1])
    assert model.mean_picture().shape == faces.train[0].shape


@pytest.mark.usefixtures("orl")
def test_photos_give_one_model_as_paths_arrays_and_pil_images(tmp_path):
    paths = [tmp_path / f"{i}.png" for i in range(8)]
    for photo, path in zip(sorted(Path(os.environ["FACESPACE_DATA"]).glob("imm/*-1?.jpg")), paths, strict=False):
        Image.open(photo).save(path)
    images = [Image.open(path) for path in paths]
    expected = facespace.Recognizer().fit(paths, range(8)).mean_picture()
    assert expected.shape == (112, 96)
    for form in (images, np.array(images), np.array(images) / 255, [path.read_bytes() for path in paths]):
        assert_array_equal(facespace.Recognizer().fit(form, range(8)).mean_picture(), expected)
