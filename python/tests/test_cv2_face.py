"""facespace.opencv beside the real cv2.face."""

import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import facespace
from facespace import opencv

KINDS = ["Eigen", "Fisher", "LBPH"]


def trained(module, kind, images, labels, *settings, **named):
    model = getattr(module, f"{kind}FaceRecognizer_create")(*settings, **named)
    model.train(list(images), labels)
    return model


def assert_same_answers(ours, theirs, queries):
    a, b = (np.array([model.predict(query) for query in queries]) for model in (ours, theirs))
    assert_array_equal(a[:, 0], b[:, 0])
    assert_allclose(a[:, 1], b[:, 1], rtol=1e-4)


def all_distances(module, model, query):
    collector = module.StandardCollector_create()
    model.predict_collect(query, collector)
    return np.array(collector.getResults())[:, 1]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(("kind", "settings"), [("Eigen", [20]), ("Eigen", [47]), ("LBPH", []), ("LBPH", [2, 6, 3, 4])])
def test_answers_equal_opencvs(faces, kind, settings, dtype):
    factor = {np.uint8: 1, np.uint16: 200, np.float32: 1 / 255}[dtype]
    train, test = (images.astype(dtype) * dtype(factor) for images in (faces.train, faces.test))
    ours, theirs = (trained(module, kind, train, faces.labels, *settings) for module in (opencv, cv2.face))
    assert_same_answers(ours, theirs, test)
    assert ours.predict(train[9]) == theirs.predict(train[9]) == (2, 0)


@pytest.mark.parametrize(("kind", "settings"), [("Eigen", [80]), ("LBPH", [])])
def test_answers_equal_opencvs_on_real_faces(orl, kind, settings):
    train, labels = np.concatenate(orl[:, :3]), np.repeat(np.arange(40, dtype=np.int32), 3)
    ours, theirs = (trained(module, kind, train, labels, *settings) for module in (opencv, cv2.face))
    assert_same_answers(ours, theirs, orl[:, 7])


@pytest.mark.parametrize(("kind", "settings"), [("Eigen", [20]), ("Fisher", []), ("LBPH", [])])
def test_every_getter_gives_opencvs_type_and_shape(faces, kind, settings):
    ours, theirs = (trained(module, kind, faces.train, faces.labels, *settings) for module in (opencv, cv2.face))
    assert {name for name in dir(theirs) if not name.startswith("_")} - set(dir(ours)) == {"getDefaultName"}
    special = {"getDefaultName", "getLabelInfo", "getLabelsByString", "getLabels"}
    for name in {name for name in dir(theirs) if name.startswith("get")} - special:
        a, b = getattr(ours, name)(), getattr(theirs, name)()
        assert (type(a), np.shape(a), np.asarray(a).dtype) == (type(b), np.shape(b), np.asarray(b).dtype), name
        if kind != "Fisher" or name not in ("getEigenVectors", "getProjections"):
            assert_allclose(np.abs(a), np.abs(b), rtol=1e-4, atol=1e-4 * np.std(b), err_msg=name)
    assert_array_equal(ours.getLabels(), theirs.getLabels().reshape(-1, 1), strict=True)


def test_fisher_has_opencvs_directions_at_unit_length(faces):
    uneven = np.r_[0:2, 4:7, 8:48]
    ours, theirs = (
        trained(module, "Fisher", faces.train[uneven], faces.labels[uneven]) for module in (opencv, cv2.face)
    )
    axes = theirs.getEigenVectors()
    lengths = np.linalg.norm(axes, axis=0)
    assert lengths.min() > 1 - 1e-9 and lengths.max() > 1.01
    assert_allclose(np.abs(ours.getEigenVectors()), np.abs(axes / lengths), atol=1e-5)
    assert_allclose(ours.getEigenValues(), theirs.getEigenValues(), rtol=1e-4)


def test_default_eigen_differs_by_opencvs_noise_axis_alone(faces):
    ours, theirs = (trained(module, "Eigen", faces.train, faces.labels) for module in (opencv, cv2.face))
    assert (ours.getNumComponents(), theirs.getNumComponents()) == (47, 48)
    query = faces.test[3]
    along = (query.ravel() - theirs.getMean()[0]) @ theirs.getEigenVectors()[:, -1]
    extra = along - np.concatenate(theirs.getProjections())[:, -1]
    assert_allclose(np.hypot(all_distances(opencv, ours, query), extra), all_distances(cv2.face, theirs, query), 1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["model.yml", "model.xml.gz"])
@pytest.mark.parametrize(("writer", "reader"), [(opencv, cv2.face), (cv2.face, opencv)], ids=["to", "from"])
def test_files_pass_both_ways(faces, tmp_path, kind, name, writer, reader):
    written = trained(writer, kind, faces.train[:16], faces.labels[:16], threshold=1e6)
    written.setLabelInfo(2, "Zoë: 'B'")
    written.write(str(tmp_path / name))
    read = getattr(reader, f"{kind}FaceRecognizer").create()
    read.read(str(tmp_path / name))
    assert_same_answers(read, written, faces.test[:8])
    assert (read.getThreshold(), read.getLabelInfo(2), read.getLabelInfo(3)) == (1e6, "Zoë: 'B'", "")
    assert list(read.getLabelsByString("oë")) == [2]


def test_collector_uses_its_own_threshold_as_opencvs_does(faces):
    results = []
    for module in (opencv, cv2.face):
        model = trained(module, "Eigen", faces.train, faces.labels, 20, 1.0)
        collector = module.StandardCollector_create(1300)
        for query in faces.test[:2]:
            model.predict_collect(query, collector)
        pairs = [*collector.getResults(), *collector.getResults(True)]
        results.append([*pairs, (collector.getMinLabel(), collector.getMinDist())])
    assert 9 <= len(results[0]) < 97
    assert_allclose(*results, rtol=1e-4)


def test_a_match_lies_strictly_below_the_threshold_and_a_rejection_keeps_its_distance(faces):  # Case 21.
    model = trained(opencv, "LBPH", [faces.train[0], faces.train[0]], [8, 7])
    label, distance = model.predict(faces.test[0])
    assert label == 8
    model.setThreshold(distance)
    assert model.predict(faces.test[0]) == (-1, distance)
    model.setThreshold(np.nextafter(distance, np.inf))
    assert model.predict_label(faces.test[0]) == 8


@pytest.mark.parametrize("kind", KINDS)
def test_update_equals_training_on_all(faces, kind):
    model = trained(opencv, kind, faces.train[:12], faces.labels[:12].tolist())
    model.update(faces.train[12:], tuple(faces.labels[12:]))
    assert_same_answers(model, trained(opencv, kind, faces.train, faces.labels), faces.test)


@pytest.mark.parametrize("kind", KINDS)
def test_read_replaces_everything_and_update_still_works(faces, tmp_path, kind):
    """Case 50."""
    trained(opencv, kind, faces.train[:20], faces.labels[:20], threshold=0).write(tmp_path / "a.yml")
    model = trained(opencv, kind, faces.train[20:], faces.labels[20:])
    model.read(tmp_path / "a.yml")
    assert model.getThreshold() == 0
    model.setThreshold(1e9)
    model.update(faces.train[44:], faces.labels[44:])
    assert model.getLabels().ravel().tolist() == [*faces.labels[:20], 11, 11, 11, 11]
    assert [model.predict_label(faces.train[i]) for i in (0, 47)] == [0, 11]
    other = KINDS[KINDS.index(kind) - 1]
    with pytest.raises(facespace.ModelError, match=kind.lower()):
        getattr(opencv, f"{other}FaceRecognizer")().read(tmp_path / "a.yml")


@pytest.mark.parametrize("kind", KINDS)
def test_bad_input_is_refused_and_changes_nothing(faces, kind):
    model = trained(opencv, kind, faces.train, faces.labels)
    good = faces.test[0]
    before = model.predict(good)
    bad = [None, np.dstack([good] * 3), good[:0], good[:3, :3], np.where(good > 150, np.nan, good)]
    for picture in bad if kind == "LBPH" else [*bad, good.T]:
        with pytest.raises(opencv.error):
            model.predict(picture)
        with pytest.raises(opencv.error):
            model.update([good, picture], [50, 51])
    for labels in ([1, 2], [2**40], [0.5], ["ann"], None):
        with pytest.raises(facespace.DataError):
            model.train([good], labels)
    assert model.predict(np.asfortranarray(good)) == before
    assert len(model.getLabels()) == len(faces.labels)


def test_an_automatic_number_of_axes_does_not_stick(faces):
    model = trained(opencv, "Fisher", faces.train[:12], faces.labels[:12])
    model.train(faces.train, faces.labels)
    assert model.getNumComponents() == 11


def test_fisher_trains_on_few_pictures(faces):
    rows = [0, 1, 4, 8, 12]
    with pytest.raises(cv2.error):
        trained(cv2.face, "Fisher", faces.train[rows], faces.labels[rows])
    assert trained(opencv, "Fisher", faces.train[rows], faces.labels[rows]).predict_label(faces.train[8]) == 2
    with pytest.warns(facespace.FacespaceWarning, match="two different"):
        model = trained(opencv, "Fisher", faces.train[::4], faces.labels[::4])
    assert [model.predict_label(query) for query in faces.test] == faces.truth.tolist()


def test_lbph_settings_wait_for_the_next_training(faces):
    model = trained(opencv, "LBPH", faces.train, faces.labels)
    before = model.predict(faces.test[0])
    model.setGridX(2)
    assert model.predict(faces.test[0]) == before
    model.train(faces.train, faces.labels)
    assert model.getHistograms()[0].shape == (1, 2 * 8 * 256)
    with pytest.raises(facespace.OptionError):
        model.setRadius(0)
    with pytest.raises(facespace.OptionError):
        trained(opencv, "LBPH", faces.train, faces.labels, neighbors=99)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [None, (32, 40)])
def test_an_imported_recognizer_takes_arrays_and_exports_again(faces, tmp_path, kind, size):
    theirs = trained(cv2.face, kind, faces.train[:16], faces.labels[:16])
    theirs.write(str(tmp_path / "in.yml"))
    model = facespace.import_model(tmp_path / "in.yml", size=size)
    answer = model.identify(faces.test[2])
    assert (answer.label, answer.candidates[0].distance) == pytest.approx(theirs.predict(faces.test[2]), 1e-4)
    assert_array_equal(model.predict(faces.test[:8]), faces.truth[:8])
    model.export(tmp_path / "out.xml")
    again = getattr(cv2.face, f"{kind}FaceRecognizer_create")()
    again.read(str(tmp_path / "out.xml"))
    assert_same_answers(again, theirs, faces.test[:8])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("from_file", [False, True])
def test_a_pickled_recogniser_answers_and_updates_alike(faces, tmp_path, kind, from_file):  # Case 51.
    model = trained(opencv, kind, faces.train[:24], faces.labels[:24])
    if from_file:
        model.write(tmp_path / "m.yml")
        model.read(tmp_path / "m.yml")
    other = pickle.loads(pickle.dumps(model))
    assert_same_answers(other, model, faces.test)
    for each in (model, other):
        each.update(faces.train[24:], faces.labels[24:])
    assert_same_answers(other, model, faces.test)
