"""The figures that an independent SVD and OpenCV give on public data."""

import cv2
import numpy as np
import pytest

YALE_SUBSETS = [range(1, 8), range(8, 20), range(20, 32), range(32, 46), range(46, 65)]


def yale(data, numbers):
    return [(data / f"yaleb50/person{p:02}_{n:02}.png", f"{p:02}") for p in range(1, 11) for n in numbers]


def orl(data, numbers, people=range(1, 41)):
    return [(data / f"orl/s{p}/{n}.pgm", f"s{p}") for p in people for n in numbers]


def extended_yale(data, in_subset_1, people):
    def angle(path):
        azimuth, elevation = np.radians([int(path.name[12:16]), int(path.name[17:20])])
        return np.degrees(np.arccos(np.cos(azimuth) * np.cos(elevation)))

    folders = sorted((data / "extyaleb").glob("yaleB*"))
    paths = [path for person in people for path in sorted(folders[person].glob("*A[+-]*.png"))]
    return [(path, path.parent.name) for path in paths if (angle(path) <= 12.5) == in_subset_1]


def listed(facespace, pairs):
    (facespace.folder / "list.txt").write_text("".join(f"{path};{label}\n" for path, label in pairs))
    return "list.txt"


def train(facespace, pairs, *options):
    return facespace.json("train", listed(facespace, pairs), "-o", "model.fsp", *options)[0]


def identify(facespace, pairs):
    return facespace.json("identify", "model.fsp", listed(facespace, pairs))


def errors(facespace, pairs):
    answers = identify(facespace, pairs)
    return sum(answer["candidates"][0]["label"] != label for answer, (_, label) in zip(answers, pairs, strict=True))


@pytest.mark.parametrize(("components", "expected"), [(9, [0, 12, 69, 112, 162]), (30, [0, 7, 59, 112, 162])])
def test_eigenfaces_make_the_textbook_errors_on_yale_b(facespace, data, components, expected):
    train(facespace, yale(data, YALE_SUBSETS[0]), "--method", "eigenfaces", "--components", components)
    assert [errors(facespace, yale(data, subset)) for subset in YALE_SUBSETS] == expected


def test_default_fisherfaces_beat_opencv(facespace, data):
    train(facespace, orl(data, range(1, 6)), "--method", "fisherfaces")
    assert errors(facespace, orl(data, range(6, 11))) <= 14
    train(facespace, yale(data, YALE_SUBSETS[0]), "--method", "fisherfaces")
    assert errors(facespace, yale(data, range(8, 65))) <= 262


def test_eigenvalues_and_coefficients_equal_a_float64_svd(facespace, data):
    pairs = orl(data, range(1, 6))
    info = train(facespace, pairs, "--method", "eigenfaces")
    pixels = np.array([cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).ravel() for path, _ in pairs], float)
    left, singular, _ = np.linalg.svd(pixels - pixels.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(info["eigenvalues"], singular[:199] ** 2 / 199, rtol=1e-9)
    facespace("project", "model.fsp", "list.txt", "-o", "coefficients.npy")
    np.testing.assert_allclose(
        abs(np.load(facespace.folder / "coefficients.npy")), abs(left * singular)[:, :199], atol=0.02
    )


@pytest.mark.parametrize("method", ["eigenfilters", "eigenfaces", "fisherfaces", "lbph", "nearest"])
def test_tells_a_member_from_a_stranger_from_a_wall(facespace, data, method):  # Case 19.
    train(facespace, orl(data, range(1, 6), range(1, 31)), "--method", method)
    members = identify(facespace, orl(data, range(6, 11), range(1, 31)))
    strangers = identify(facespace, orl(data, range(1, 11), range(31, 41)))
    assert np.mean([answer["verdict"] == "match" for answer in members]) > 0.4
    assert np.mean([answer["verdict"] == "unknown" for answer in strangers]) > 0.85
    assert all((answer["label"] is None) == (answer["verdict"] != "match") for answer in strangers)

    grain = np.random.default_rng(1).normal(0, 1, (112, 92))
    ramp = np.arange(92) + 0 * grain
    walls = [0 * grain, 128 + 0 * grain, 180 + 3 * grain, 128 + 50 * grain, 60 + ramp, 60 + ramp + 2 * grain]
    np.save(facespace.folder / "walls.npy", np.clip(walls, 0, 255).astype(np.uint8))
    for answer in facespace.json("identify", "model.fsp", "walls.npy"):
        assert answer["verdict"] == "not_a_face", answer
        assert np.isfinite([answer["candidates"][0]["distance"], answer["face_space_distance"]]).all()


@pytest.mark.parametrize("name", ["orl", "extyaleb"])
def test_the_default_names_members_and_turns_strangers_away(facespace, data, name):
    if name == "orl":
        enrolled, members = (orl(data, numbers, range(1, 41, 2)) for numbers in (range(1, 6), range(6, 11)))
        strangers = orl(data, range(6, 11), range(2, 41, 2))
    else:
        enrolled, members = (extended_yale(data, easy, range(0, 38, 2)) for easy in (True, False))
        strangers = extended_yale(data, False, range(1, 38, 2))
    train(facespace, enrolled)
    named = [answer["label"] == label for answer, (_, label) in zip(identify(facespace, members), members, strict=True)]
    assert np.mean(named) >= 0.85
    verdicts = np.array([answer["verdict"] for answer in identify(facespace, strangers)])
    assert np.mean(verdicts == "match") <= 0.03
    assert np.mean(verdicts == "not_a_face") <= 0.05
