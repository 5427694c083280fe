import pickle

import numpy as np
import pytest

import facespace


def test_a_face_is_found_in_any_form_of_array_and_after_pickling(orl):
    scene = np.full((200, 260), 60, np.uint8)
    scene[50:162, 100:192] = orl[0, 0]
    [face] = facespace.detect(scene)
    x, y, width, height = face.box
    assert all(x < eye[0] < x + width and y < eye[1] < y + height for eye in face.eyes)
    assert facespace.detect([scene / 255, np.dstack([scene] * 3), scene * 0]) == [[face], [face], []]
    drawn = facespace.outline(scene, [face])
    assert np.ptp(drawn[y, x + width // 2]) > 0 and (drawn[:40] == 60).all()
    assert pickle.loads(pickle.dumps(facespace.Detector())).detect(scene) == [face]


def test_bad_input_is_named():
    with pytest.raises(facespace.DataError, match="NaN"):
        facespace.detect(np.full((40, 40), np.nan))
    with pytest.raises(facespace.OptionError, match="12 or more"):
        facespace.detect(np.zeros((40, 40)), min_size=2)
    with pytest.raises(facespace.DataError, match="boxes for 1"):
        facespace.Detector.train([np.zeros((40, 40))] * 2, [[(0, 0, 20, 20)]])


def test_a_trained_detector_finds_its_object_after_saving(faces, tmp_path):
    def scene(x, y):
        picture = np.random.default_rng(x).integers(100, 156, (150, 150), np.uint8)
        picture[y : y + 40, x : x + 32] = faces.train[0]
        return picture

    facespace.Detector.train(scene(20, 30), [(20, 30, 32, 40)], effort=0.01).save(tmp_path / "d.fsd")
    [found] = facespace.Detector(tmp_path / "d.fsd").detect(scene(90, 70))
    np.testing.assert_allclose(found.box, (90, 70, 32, 40), atol=4)


def test_the_face_space_map_is_the_taught_distance(faces):
    model = facespace.Recognizer("eigenfaces", components=4, closed_set=True).fit(faces.train, faces.labels)
    distances, nearest = facespace.search_face_space(model, np.hstack(faces.test[:3]), top=1)
    axes = facespace.PCA(4).fit(faces.train.reshape(len(faces.train), -1)).components_
    f = faces.test[1].ravel() / np.linalg.norm(faces.test[1])
    assert distances[0, 32] == pytest.approx(np.linalg.norm(f - f @ axes.T @ axes), abs=1e-5)
    assert nearest[0].score == -distances.min()
    assert facespace.search_face_space(model, np.zeros((9, 9), np.uint8)).distances.size == 0


def test_a_spot_is_a_blob_and_the_peak_of_its_scale():
    y, x = np.mgrid[:80, :90]
    picture = (np.hypot(x - 50, y - 30) <= 4).astype(np.uint8) * 200
    blob = facespace.find_blobs(picture)[0]
    assert (*blob.centre, blob.radius) == pytest.approx((50, 30, 4), abs=0.4)
    difference = facespace.scale_space(picture)[0].differences[3]
    assert np.unravel_index(difference.argmax(), difference.shape) == (30, 50)
