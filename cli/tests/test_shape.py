"""`shape`, `render`, and synthetic views in `train`."""

import numpy as np
import pytest
import trimesh
from PIL import Image

LIGHTS = [(0, 0), (-30, 10), (30, -10), (10, 35), (-10, -35), (50, 20), (-50, -15), (25, 25)]


def dome(person, azimuth, elevation):
    """A matte red dome with dark spots, under one lamp."""
    y, x = np.mgrid[23.5:-24:-1, -19.5:20]
    normals = np.dstack([x / (24 + 3 * person), y / 45, np.ones_like(x)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    a, e = np.radians([azimuth, elevation])
    shading = np.maximum(normals @ [np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)], 0)
    albedo = 1 - 0.6 * np.exp(-((abs(x) - 8 - person) ** 2 + (y - 8) ** 2) / 12)
    return np.rint((shading * albedo)[..., None] * [220, 150, 120]).astype(np.uint8)


@pytest.fixture(autouse=True)
def captures(tmp_path):
    for person in range(3):
        (tmp_path / f"people/p{person}").mkdir(parents=True)
        for i, (azimuth, elevation) in enumerate(LIGHTS):
            name = f"people/p{person}/{i}_A{-azimuth:+04}E{elevation:+03}.png"
            Image.fromarray(dome(person, azimuth, elevation)).save(tmp_path / name)
    (tmp_path / "lights.txt").write_text("# azimuth elevation\n" + "".join(f"{a:+}, {e}\r\n" for a, e in LIGHTS))


@pytest.mark.parametrize("lights", ["names", "lights.txt"])
def test_a_recovered_shape_is_drawn_under_a_light_that_it_never_saw(facespace, tmp_path, lights):
    facespace("shape", "people/p0", "-o", "out", "--lights", lights, "--colour")
    facespace("render", "out", "-o", "new.png", "--azimuth", -35, "--elevation", 30, "--ambient", 0)
    assert np.abs(np.asarray(Image.open(tmp_path / "new.png"), int) - dome(0, -35, 30)).mean() < 1


@pytest.mark.parametrize("name", ["mesh.ply", "mesh.obj"])
def test_trimesh_opens_the_coloured_mesh(facespace, tmp_path, name):
    facespace("shape", "people/p0", "-o", "out", "--lights", "names", "--colour")
    mesh = trimesh.load(tmp_path / "out" / name, process=False)
    x, y, z = mesh.vertices.T
    assert len(mesh.faces) == 2 * 39 * 47 and (mesh.face_normals[:, 2] > 0).all()
    assert np.ptp(z + x**2 / 48 + y**2 / 90) < 0.3
    assert (mesh.visual.vertex_colors[:, 0] > mesh.visual.vertex_colors[:, 2]).all()


def test_synthetic_views_are_marked_and_leave_with_their_picture(facespace):
    facespace("shape", "train", "people", "-o", "faces.fsm", "--lights", "names")
    fit = facespace.json("shape", "fit", "faces.fsm", "people/p1/1_A+030E+10.png", "-o", "fit")[0]
    assert fit["light"]["azimuth"] == pytest.approx(-30, abs=8)
    frontal = [f"people/p{person}/0_A+000E+00.png" for person in range(3)]
    options = [
        "--label-from",
        r"(0)_",
        "--method",
        "eigenfaces",
        "--shape-model",
        "faces.fsm",
        "--synthetic",
        "light",
    ]
    assert "46 synthetic views" in facespace("train", *frontal, "-o", "m.fsp", *options).stderr
    assert "(synthetic: azimuth " in facespace("identify", "m.fsp", "people/p1/2_A-030E-10.png", "--json").stdout
    facespace("train", "people", "-o", "m.fsp", *options[2:])
    facespace("remove", "m.fsp", *(f"people/p0/{i}_A{-a:+04}E{e:+03}.png" for i, (a, e) in enumerate(LIGHTS)))
    assert facespace.json("info", "m.fsp")[0]["people"] == ["p1", "p2"]


def test_label_starts_from_synthetic_views_too(facespace):
    facespace("shape", "train", "people", "-o", "faces.fsm", "--lights", "names")
    (facespace.folder / "known.txt").write_text("".join(f"people/p{p}/0_A+000E+00.png;p{p}\n" for p in range(3)))
    command = ["label", "known.txt", "people", "--strategy", "static", "--method", "eigenfaces"]
    plain = facespace.json(*command)
    answers = facespace.json(*command, "--shape-model", "faces.fsm", "--synthetic", "light", "-o", "names.csv")
    errors = [sum(a["label"] != a["path"].split("/")[1] for a in run) for run in (answers, plain)]
    assert errors[0] < errors[1]
    assert len({answer["via"] for answer in answers}) > 3
    assert len((facespace.folder / "names.csv").read_text().splitlines()) == 1 + 3 + len(answers)


def test_mistakes_are_named(facespace, tmp_path):
    assert "24 pictures but 8 lights" in facespace.refuses("shape", "people", "-o", "out", "--lights", "lights.txt")
    (tmp_path / "bad.txt").write_text("0 0\nleft 3\n")
    assert "bad.txt, line 2" in facespace.refuses("shape", "people/p0", "-o", "out", "--lights", "bad.txt")
    assert "--shape-model" in facespace.refuses("train", "people", "-o", "m.fsp", "--synthetic", "pose")
    facespace("shape", "people/p0", "-o", "out")
    assert "also an input" in facespace.refuses("shape", "out", "-o", "out")
    assert "-90 to 90" in facespace.refuses("render", "out", "-o", "a.png", "--yaw", 120)
