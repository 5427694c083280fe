import ast
import base64
import copy
import importlib
import inspect
import io
import pickle
import re
import typing
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import facespace
from facespace import Recognizer, _core, _options

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot support a calibrated")
METHODS = typing.get_args(_options.Method)


def assert_alike(a, b, images):
    for ours, theirs in zip(a.identify(images, top=3), b.identify(images, top=3), strict=True):
        assert [near.label for near in ours.candidates] == [near.label for near in theirs.candidates]
        assert_allclose(*([near.distance for near in answer.candidates] for answer in (ours, theirs)), 1e-3)


@pytest.fixture
def model(faces):
    return Recognizer("eigenfaces").fit(faces.train, faces.labels)


@pytest.mark.filterwarnings("ignore:The mean picture shows no face")
@pytest.mark.parametrize("method", METHODS)
def test_each_method_recognises_and_survives_a_file(faces, tmp_path, method):
    model = Recognizer(method).fit(faces.train, faces.labels)
    assert model.score(faces.test, faces.truth) == 1
    model.save(tmp_path / "m.fsp")
    loaded = facespace.load(tmp_path / "m.fsp")
    assert loaded.identify(faces.test, top=2) == model.identify(faces.test, top=2)
    assert loaded.get_params() == {**model.get_params(), "treat_as": "crops"}
    assert method in model._repr_html_()


def test_a_stranger_has_candidates_but_no_label(faces):
    model = Recognizer("eigenfaces").fit(faces.train[:40], faces.labels[:40])
    known, stranger = model.identify(faces.test[[0, -1]], top=3)
    assert (known.verdict, known.label, stranger.label) == ("match", 0, None)
    assert len({near.label for near in stranger.candidates}) == 3
    assert known.strangeness < model.info().threshold < stranger.strangeness
    assert model.identify(faces.test[-1], closed_set=True).label == model.predict(faces.test[-1])


def test_a_verification_is_true_only_for_one_person(faces, model):
    assert model.verify(faces.test[0], faces.test[1])
    assert not model.verify(faces.test[0], faces.test[2])
    assert model.verify(faces.test[0], label=0)
    assert not model.verify(faces.test[0], label=1)
    with pytest.raises(facespace.DataError, match="24 pictures"):
        model.verify(faces.test, faces.test[0])
    with pytest.raises(facespace.OptionError):
        model.verify(faces.test[0])


@pytest.mark.filterwarnings("ignore:.* look like one person")
def test_edits_equal_training_afresh(faces, model):
    edited = Recognizer("eigenfaces").fit(faces.train[:20], faces.labels[:20])
    edited.add(faces.train[20:24], 77).rename(77, 5).add(faces.test[:2], [88, 99]).remove(88, 99)
    merged = edited.merge(Recognizer("eigenfaces").fit(faces.train[24:], faces.labels[24:]))
    assert_alike(merged, model, faces.test)
    assert (edited.info().images, merged.info().images) == (24, 48)


def test_added_arrays_can_be_removed_one_by_one(faces, model):
    model.remove("images[0]").add(faces.test[0], 0).add(faces.test[1:3], [0, 1]).remove("added2[0]")
    sources = {source for source, _ in model.info().gallery}
    assert sources == {f"images[{i}]" for i in range(1, 48)} | {"added1[0]", "added2[1]"}


@pytest.mark.filterwarnings("ignore:.* look like one person")
def test_a_row_that_two_merged_arrays_have_is_not_removed(faces, model, tmp_path):
    merged = model.merge(Recognizer("eigenfaces").fit(faces.test[:2], faces.labels[[0, -1]]))
    merged.save(tmp_path / "m.fsp")
    for edited in (merged, facespace.ModelFile(tmp_path / "m.fsp")):
        with pytest.raises(facespace.DataError, match="several arrays"):
            edited.remove("images[0]")
        with pytest.raises(facespace.DataError, match="several people"):
            edited.remove("images[1]")


def test_a_failed_edit_changes_nothing(faces, model):
    """Case 30."""
    before = pickle.dumps(model)
    for edit in (
        lambda: model.add(faces.test[0], "ann"),
        lambda: model.add([faces.test[0], "missing.png"], 3),
        lambda: model.rename(1, "ann"),
        lambda: model.remove(1, 404),
        lambda: model.fit([], []),
    ):
        with pytest.raises(facespace.DataError):
            edit()
    assert pickle.dumps(model) == before


def test_fitting_again_starts_afresh(faces):
    """Case 31."""
    reused = Recognizer("fisherfaces").fit(faces.train[:12], faces.labels[:12]).fit(faces.train, faces.labels)
    assert len(reused.info().eigenvalues) == 11


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_duplicate_answers_alike_and_is_edited_apart(faces, model, duplicate):  # Case 51.
    other = duplicate(model)
    assert other.identify(faces.test) == model.identify(faces.test)
    other.remove(0)
    assert (0 in model.classes_, 0 in other.classes_) == (True, False)
    assert duplicate(Recognizer("lbph", grid=(2, 3))).fit(faces.train, faces.labels).get_params()["grid"] == (
        2,
        3,
    )


def test_an_unfitted_recognizer_says_so(faces):
    with pytest.raises(facespace.NotFittedError, match="not fitted"):
        Recognizer().predict(faces.test)
    assert not hasattr(Recognizer(), "classes_")


def test_bad_model_files_are_refused(tmp_path):
    with pytest.raises(facespace.FileError, match="absent"):
        facespace.load(tmp_path / "absent")
    (tmp_path / "text").write_text("hello")
    with pytest.raises(facespace.ModelError, match="text"):
        facespace.load(tmp_path / "text")


def test_eigenfaces_agree_with_numpy(faces, model, tmp_path):
    rows = faces.train.reshape(48, -1).astype(float)
    assert_allclose(model.info().eigenvalues, np.linalg.svd(rows - rows.mean(0))[1][:47] ** 2 / 47, 1e-5)
    assert_allclose(model.mean_picture(), faces.train.mean(0), 1e-6)
    assert_allclose(model.reconstruct(faces.train[3]).picture, faces.train[3], atol=0.01)
    model.export(tmp_path / "basis.npz", basis_only=True)
    basis = np.load(tmp_path / "basis.npz")
    assert_allclose(model.project(faces.train), (rows - basis["mean"]) @ basis["components"].T, atol=0.01)
    assert abs(np.corrcoef(model.axis_pictures(2)[1].ravel(), basis["components"][1])[0, 1]) > 0.99


def test_a_notebook_gets_pictures(faces, model):
    rebuilt = model.reconstruct(faces.train[0], 5)
    assert_allclose(Image.open(io.BytesIO(rebuilt._repr_png_())), rebuilt.picture.clip(0, 255), atol=0.51)
    sheet = base64.b64decode(re.search(r'base64,([^"]*)', model._repr_html_())[1])
    assert Image.open(io.BytesIO(sheet)).width >= 8 * 32


def test_scikit_learn_clones_and_searches_a_recognizer(faces):
    model = Recognizer("eigenfaces", size=(16, 20), preprocess=["log", "normalize"])
    assert repr(clone(model)) == "Recognizer(method='eigenfaces', size=(16, 20), preprocess=['log', 'normalize'])"
    search = GridSearchCV(model, {"components": [1, 12]}, cv=2).fit(faces.train, faces.labels)
    assert search.best_params_ == {"components": 12}
    assert search.best_estimator_.mean_picture().shape == (20, 16)
    assert_array_equal(search.predict(faces.test), faces.truth)


@pytest.mark.parametrize(
    "options", [{"method": "magic"}, {"components": -1}, {"size": 7}, {"radius": 2}, {"colur": True}], ids=str
)
def test_a_bad_option_is_named(faces, options):
    with pytest.raises(facespace.OptionError, match=next(iter(options))):
        Recognizer(**{"method": "eigenfaces"} | options).fit(faces.train, faces.labels)


def functions_with_options():
    for name in facespace.__all__:
        value = getattr(facespace, name)
        members = [getattr(value, member) for member in vars(value)] if inspect.isclass(value) else [value]
        yield from (member for member in members if "Unpack" in str(getattr(member, "__annotations__", "")))


@pytest.mark.parametrize("function", list(functions_with_options()), ids=lambda function: function.__qualname__)
def test_types_agree_with_the_librarys_options(function):
    typed = function.__globals__[re.fullmatch(r"Unpack\[(\w+)]", function.__annotations__["options"])[1]]
    code = function.__code__
    spelled_out = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    assert set(typed.__annotations__) - spelled_out == set(inspect.signature(function).parameters) - spelled_out


@pytest.mark.parametrize("name", ["method", "metric", "classifier", "class_weights"])
def test_typed_choices_agree_with_the_librarys(faces, name):
    with pytest.raises(facespace.OptionError) as caught:
        Recognizer(**{name: "?"}).fit(faces.train, faces.labels)
    annotation = {**_options.TrainOptions.__annotations__, "method": _options.Method}[name]
    assert re.findall("'(.*?)'", str(annotation)) == str(caught.value).split("one of: ")[1].split(", ")


def assert_same_names(owner, stub):
    declared = {
        match[1] for node in stub.body if (match := re.match(r"(?:@\w+\n)?(?:def |class )?(\w+)", ast.unparse(node)))
    }
    assert {name for name in (declared ^ set(vars(owner))) if name[0] != "_"} <= {"import", "from"}
    for node in stub.body:
        if isinstance(node, ast.ClassDef) and node.name[0] != "_":
            assert_same_names(getattr(owner, node.name), node)


def test_the_stub_lists_what_the_extension_has():
    assert_same_names(_core, ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text()))


def test_the_package_has_the_names_that_it_shows_to_type_checkers():
    typed = re.findall(r"from (\.\w*) import (\w+) as", Path(facespace.__file__).read_text())
    assert {name for _, name in typed} == {*facespace.__all__, "PCA", "LDA", "__version__"}
    for module, name in typed:
        assert getattr(facespace, name) is getattr(importlib.import_module(module, "facespace"), name)
