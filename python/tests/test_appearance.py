import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw

import facespace


def kite(seed):
    """A coloured picture of a kite, and its four corners and spot."""
    random = np.random.default_rng(seed)
    points = (
        np.array([[30, 8], [54, 24], [36, 58], [12, 30], [38, 24]])
        + random.normal(0, 1.5, (5, 2))
        + random.uniform(2, 10, 2)
    )
    large = Image.new("RGB", (320, 320), (20, 40, 90))
    pen, places = ImageDraw.Draw(large), 4 * points + 1.5
    pen.polygon([tuple(place) for place in places[:4]], (230, int(random.integers(90, 200)), 40))
    pen.ellipse([*(places[4] - 14), *(places[4] + 14)], "black")
    return np.asarray(large.reduce(4)), points


@pytest.fixture(scope="module")
def kites():
    return [np.array(part) for part in zip(*map(kite, range(30)), strict=True)]


@pytest.fixture(scope="module")
def model(kites):
    return facespace.AppearanceModel.train(*kites, face_size=48)


def test_arrays_train_and_fit_from_any_start(model, tmp_path):
    picture, points = kite(99)
    model.save(tmp_path / "kites.fsa")
    box = (*points.min(axis=0).astype(int), *np.ptp(points, axis=0).astype(int))
    for copy in facespace.AppearanceModel(tmp_path / "kites.fsa"), pickle.loads(pickle.dumps(model)):
        for fit in copy.fit(picture), copy.fit(picture, box=box), copy.fit([picture], [points + 2])[0]:
            assert fit.converged
            assert np.linalg.norm(fit.landmarks - points, axis=1).mean() < 1
    assert not model.fit(np.zeros((80, 80))).converged
    assert model.shape_free(picture, points).shape == model.texture.mean.shape
    assert model.shape.axes.shape[1:] == (5, 2)


@pytest.mark.parametrize("count", [5, 40, 68, 194])
def test_any_scheme_comes_back_in_its_order(kites, count, tmp_path):
    """Case 60."""
    mix = np.random.default_rng(count).dirichlet([0.2] * 5, count)
    facespace.AppearanceModel.train(kites[0][:10], mix @ kites[1][:10], face_size=32).save(tmp_path / "kites.fsa")
    picture, points = kite(99)
    fit = facespace.AppearanceModel(tmp_path / "kites.fsa").fit(picture)
    assert np.linalg.norm(fit.landmarks - mix @ points, axis=1).mean() < 1.5


def test_bad_landmarks_are_named(kites):
    """Case 62."""
    with pytest.raises(facespace.DataError, match=r"images\[1\].*4 points"):
        facespace.AppearanceModel.train(kites[0][:3], [kites[1][0], kites[1][1][:4], kites[1][2]])


def test_landmark_files_round_trip(kites, tmp_path):
    for name in "a.pts", "a.asf", "a.tem", "a.csv":
        facespace.write_landmarks(tmp_path / name, kites[1][0], (80, 80))
        assert facespace.read_landmarks(tmp_path / name, (80, 80)) == pytest.approx(kites[1][0])
    with pytest.raises(facespace.DataError, match="size"):
        facespace.read_landmarks(tmp_path / "a.asf")


def test_an_average_is_sharp_and_keeps_the_order_of_colours(kites):
    face = facespace.Synthesizer(face_size=48).average(facespace.Marked(*kites))
    x, y = np.rint(face.landmarks[4]).astype(int)
    assert face.picture[y - 1 : y + 2, x - 1 : x + 2].max() < 30
    swapped = facespace.Synthesizer(face_size=48, bgr=True).average(facespace.Marked(kites[0][..., ::-1], kites[1]))
    assert np.array_equal(swapped.picture[..., ::-1], face.picture)


def test_a_shift_leaves_the_surroundings_alone(kites):
    dark, light = (facespace.Marked(kites[0][:1] // 2 + level, kites[1][:1]) for level in (0, 60))
    face = facespace.Marked(kites[0][0] // 2, kites[1][0])
    maker = facespace.Synthesizer(face_size=48)
    shifted = maker.shift(face, dark, light)
    change = shifted.picture.astype(int) - maker.shift(face, dark, dark).picture
    x, y = np.rint(shifted.landmarks.mean(axis=0)).astype(int)
    assert change[y, x].min() >= 59
    assert not change[:, :8].any()
    assert not change[:8].any()


@pytest.mark.parametrize("bgr", [False, True])
def test_a_saved_face_has_its_colours(kites, tmp_path, bgr):
    face = facespace.Synthesizer(face_size=48, bgr=bgr).average(facespace.Marked(*kites))
    face.save(tmp_path / "face.png")
    assert np.array_equal(np.array(Image.open(tmp_path / "face.png"))[..., :: -1 if bgr else 1], face.picture)


def test_a_sample_is_the_face_at_its_coordinates(model):
    maker = facespace.Synthesizer(model, face_size=48)
    [face] = maker.sample(count=1, seed=3)
    assert np.array_equal(maker.face_at(face.coordinates).picture, face.picture)
    assert len(maker.coordinate_names) == len(face.coordinates)


@pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")
def test_eigenfaces_mix_pixels_and_fill_a_hole(faces):
    maker = facespace.Synthesizer(facespace.Recognizer(method="eigenfaces").fit(faces.train, faces.labels))
    assert np.abs(maker.caricature(faces.test[0], amount=0).picture - faces.train.mean(axis=0)).max() <= 0.51
    hole = np.zeros(faces.test[0].shape, bool)
    hole[10:26, 8:24] = True
    filled = maker.fill(np.where(hole, 0, faces.test[0]), hole).picture
    assert np.corrcoef(filled[hole], faces.test[0][hole])[0, 1] > 0.85
    with pytest.raises(facespace.ModelError, match="eigenfaces"):
        facespace.Synthesizer(facespace.Recognizer(method="lbph").fit(faces.train, faces.labels))
