"""What holds for every kind of model, and for every call that writes a file."""

import copy
import inspect
import os
import pickle
import re
import shutil

import numpy as np
import pytest

import facespace

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")
LIGHTS = [(0, 0), (-30, 10), (30, -10), (10, 35)]
MARKS = np.array([[8, 12], [24, 12], [16, 20], [10, 30], [22, 30]])


@pytest.fixture(scope="module")
def made(faces):
    """One of each thing that can be saved."""
    images, labels = faces.train[:12], faces.labels[:12]
    surfaces = [facespace.recover_shape(images[i : i + 4], LIGHTS).surface for i in (0, 4, 8)]
    marks = MARKS + np.random.default_rng(1).normal(0, 0.5, (12, 5, 2))
    return {
        "AppearanceModel": facespace.AppearanceModel.train(images, marks, face_size=24),
        "Detector": facespace.Detector(),
        "Evaluation": facespace.evaluate(images, labels, method="eigenfaces", folds=2),
        "Labelling": facespace.group(images),
        "LDA": facespace.LDA().fit(images.reshape(12, -1), labels),
        "MorphableModel": facespace.MorphableModel.from_surfaces(surfaces),
        "PCA": facespace.PCA(3).fit(images.reshape(12, -1)),
        "Recognizer": facespace.Recognizer("eigenfaces").fit(images, labels),
        "Surface": surfaces[0],
    }


WRITERS = {
    "AppearanceModel.report": "out.html",
    "AppearanceModel.save": "out.fsa",
    "Detector.save": "out.fsd",
    "Evaluation.save_report": "out.html",
    "Labelling.save_report": "out.html",
    "MorphableModel.save": "out.fsm",
    "Recognizer.export": "out.npz",
    "Recognizer.save": "out.fsp",
    "Surface.save": "out.fss",
    "Surface.write_mesh": "out.ply",
}


def test_every_writing_method_is_listed():
    classes = [name for name in facespace.__all__ if inspect.isclass(getattr(facespace, name))]
    methods = {f"{name}.{method}" for name in classes for method in vars(getattr(facespace, name))}
    writing = {method for method in methods if re.search(r"\.(save|write|export|report)", method)}
    assert writing - set(WRITERS) == {"Surface.write_files", "Synthetic.save"}


@pytest.mark.parametrize("writer", WRITERS)
def test_no_output_overwrites_a_picture_or_a_list(made, folder, tmp_path, writer):
    kind, method = writer.split(".")
    write, output = getattr(made[kind], method), tmp_path / WRITERS[writer]
    shutil.copy(folder / "p0/0.png", tmp_path / "a.png")
    (tmp_path / "list.csv").write_text("a.png;ann\n")
    for victim in (tmp_path / "a.png", tmp_path / "list.csv"):
        before = victim.read_bytes()
        output.symlink_to(victim)
        for path in (victim, output):
            with pytest.raises(facespace.Error):
                write(path)
        output.unlink()
        os.link(victim, output)
        with pytest.raises(facespace.FileError, match="overwritten"):
            write(output)
        assert victim.read_bytes() == before
        output.unlink()


@pytest.mark.parametrize("writer", WRITERS)
def test_an_output_replaces_only_its_own_kind(made, tmp_path, writer):
    def write(name, path):
        kind, method = name.split(".")
        getattr(made[kind], method)(path)

    output = tmp_path / WRITERS[writer]
    for other, name in WRITERS.items():
        write(other, tmp_path / name)
        before = (tmp_path / name).rename(output).read_bytes()
        if name == output.name:
            write(writer, output)
        else:
            with pytest.raises(facespace.FileError, match="overwritten"):
                write(writer, output)
            assert output.read_bytes() == before
        output.unlink()


def test_a_surfaces_files_spare_the_pictures_that_it_came_from(folder, tmp_path):
    shutil.copytree(folder / "p0", tmp_path / "ann")
    (tmp_path / "ann/0.png").rename(tmp_path / "ann/depth.png")
    with pytest.raises(facespace.FileError, match=r"depth\.png"):
        facespace.recover_shape(tmp_path / "ann", LIGHTS).surface.write_files(tmp_path / "ann")


def test_a_made_face_spares_the_pictures_that_it_came_from(folder, tmp_path):
    shutil.copytree(folder / "p0", tmp_path / "ann")
    before = (tmp_path / "ann/1.png").read_bytes()
    face = facespace.Synthesizer(face_size=24).average(
        facespace.Marked(tmp_path / "ann", [MARKS] * len(os.listdir(folder / "p0")))
    )
    with pytest.raises(facespace.FileError, match=r"1\.png"):
        face.save(tmp_path / "ann/1.png")
    assert (tmp_path / "ann/1.png").read_bytes() == before


LOADERS = {
    "AppearanceModel": facespace.AppearanceModel,
    "Detector": facespace.Detector,
    "MorphableModel": facespace.MorphableModel,
    "Recognizer": facespace.load,
    "Surface": facespace.Surface,
}


@pytest.mark.parametrize("kind", LOADERS)
def test_a_model_of_another_kind_is_refused_as_such(made, tmp_path, kind):  # Case 48.
    made[kind].save(tmp_path / "model")
    LOADERS[kind](tmp_path / "model")
    for other in set(LOADERS) - {kind}:
        with pytest.raises(facespace.ModelError, match="model: ") as caught:
            LOADERS[other](tmp_path / "model")
        assert "damaged" not in str(caught.value)


QUESTIONS = {
    "AppearanceModel": lambda model, picture: model.fit(picture, MARKS).landmarks,
    "Detector": lambda model, picture: [face.box for face in model.detect(picture, threshold=-100)],
    "LDA": lambda model, picture: model.transform(picture.reshape(1, -1)),
    "MorphableModel": lambda model, picture: model.fit(picture).shape,
    "PCA": lambda model, picture: model.transform(picture.reshape(1, -1)),
    "Recognizer": lambda model, picture: model.project(picture),
    "Surface": lambda model, picture: model.render(yaw=20),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_every_kind_of_model_can_be_pickled_and_copied(made, faces, kind):  # Case 51.
    expected = QUESTIONS[kind](made[kind], faces.test[0])
    for other in (pickle.loads(pickle.dumps(made[kind])), copy.deepcopy(made[kind])):
        np.testing.assert_array_equal(QUESTIONS[kind](other, faces.test[0]), expected)
