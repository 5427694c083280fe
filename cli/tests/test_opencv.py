"""lbph, import and export against the real OpenCV."""

import re
import stat

import cv2
import numpy as np
import pytest

KINDS = {
    "eigen": cv2.face.EigenFaceRecognizer_create,
    "fisher": cv2.face.FisherFaceRecognizer_create,
    "lbph": cv2.face.LBPHFaceRecognizer_create,
}
LABELS = np.repeat(np.array([7, 0, -5, 2**31 - 1], np.int32), 4)


def pictures(seed, shape=(30, 26)):
    """Four noisy views of each of four patterns, with a flat patch where rounding decides LBP's bits."""
    people = np.random.default_rng(0).integers(40, 200, (4, 1, *shape))
    views = (people + np.random.default_rng(seed).integers(-30, 30, (4, 4, *shape))).astype(np.uint8)
    views[..., :8, :8] = views[..., :1, :1]
    return list(views.reshape(-1, *shape))


def save(folder, images, labels):
    """Writes the pictures, and returns a list of them."""
    folder.mkdir()
    for i, image in enumerate(images):
        cv2.imwrite(str(folder / f"{i}.png"), image)
    listing = folder / "list.csv"
    listing.write_text("".join(f"{i}.png;{label}\n" for i, label in enumerate(labels)), encoding="utf-8")
    return listing


def assert_alike(answers, peer, images, name=str, tolerance=1e-4):
    for answer, image in zip(answers, images, strict=True):
        label, distance = peer.predict(image)
        assert answer["label"] == name(label)
        assert answer["candidates"][0]["distance"] == pytest.approx(distance, rel=tolerance)


def identify(facespace, images):
    return facespace.json("identify", "m.fsp", save(facespace.folder / "queries", images, ["?"] * len(images)))


def flatten(path):
    """Rewrites a file as OpenCV 3.2 had it: no wrapper and no threshold."""
    text = path.read_text()
    if path.suffix == ".xml":
        text = re.sub(r"</?opencv_\w+faces>|<threshold>.*</threshold>", "", text)
    else:
        text = "%YAML:1.0\n" + re.sub(r"(?m)^   ", "", text.split("\n", 4)[4])
    path.write_text(text)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["m.yml", "m.xml", "m.yml.gz", "m.xml.gz", "flat.yml", "flat.xml"])
def test_an_import_answers_as_opencv(facespace, tmp_path, kind, name):  # Case 49.
    peer = KINDS[kind]()
    peer.train(pictures(1), LABELS)
    peer.write(str(tmp_path / name))
    if name.startswith("flat"):
        flatten(tmp_path / name)
    facespace("import", name, "-o", "m.fsp", *(["--size", "26x30"] if ".xml" in name else []))
    assert facespace.json("info", "m.fsp")[0]["method"].startswith(kind)
    assert_alike(identify(facespace, pictures(2)), peer, pictures(2))


def test_imported_lbph_takes_pictures_of_any_size(facespace, tmp_path):
    peer = KINDS["lbph"](2, 6, 3, 2)
    peer.train(pictures(1)[:8] + pictures(1, (90, 70))[8:], LABELS)
    peer.write(str(tmp_path / "m.yml"))
    facespace("import", "m.yml", "-o", "m.fsp")
    queries = pictures(2, (21, 33)) + pictures(2, (90, 70))
    assert_alike(identify(facespace, queries), peer, queries)


@pytest.mark.parametrize("kind", KINDS)
def test_threshold_numbers_and_names_come_in_and_go_back(facespace, tmp_path, kind):
    queries = pictures(2)
    peer = KINDS[kind]()
    peer.train(pictures(1), LABELS)
    peer.setThreshold(float(np.median([peer.predict(image)[1] for image in queries])))
    names = {7: 'Zoë "Z" <a&b>', 0: "x: [y]"}
    for label, name in names.items():
        peer.setLabelInfo(label, name)
    peer.write(str(tmp_path / "m.yml"))
    facespace("import", "m.yml", "-o", "m.fsp", "--names")
    expected = [peer.predict(image)[0] for image in queries]
    assert [answer["label"] for answer in identify(facespace, queries)] == [
        None if label == -1 else names.get(label, str(label)) for label in expected
    ]
    for name in ("back.yml", "back.xml"):
        facespace("export", "m.fsp", "-o", name)
        back = KINDS[kind]()
        back.read(str(tmp_path / name))
        assert [back.predict(image)[0] for image in queries] == expected
        assert {label: back.getLabelInfo(label) for label in names} == names


@pytest.mark.parametrize(
    ("kind", "options", "name"),
    [
        ("eigen", "--method eigenfaces", "m.yml"),
        ("eigen", "--method eigenfaces --components 5 --drop 1 --metric mahalanobis", "m.xml.gz"),
        ("fisher", "--method fisherfaces --textbook", "m.xml"),
        ("fisher", "--method fisherfaces --metric euclidean", "m.yaml"),
        ("lbph", "--method lbph", "m.yml.gz"),
        ("lbph", "--method lbph --radius 2 --neighbors 5 --grid 1x2", "m.xml"),
    ],
)
def test_an_export_answers_alike_in_opencv(facespace, tmp_path, kind, options, name):  # Case 49.
    listing = save(tmp_path / "train", pictures(1), np.repeat(["Zoë", "true", "1", "007"], 4))
    facespace("train", listing, "-o", "m.fsp", "--closed-set", *options.split())
    facespace("export", "m.fsp", "-o", name)
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600
    peer = KINDS[kind]()
    peer.read(str(tmp_path / name))
    # A trained model answers with axes rounded to 16 bits, and OpenCV with the exact ones.
    tolerance = 1e-4 if kind == "lbph" else 1e-3
    answers = identify(facespace, pictures(2))
    assert_alike(answers, peer, pictures(2), lambda number: peer.getLabelInfo(number) or str(number), tolerance)


@pytest.fixture
def fisher_model(facespace, tmp_path):
    listing = save(tmp_path / "train", pictures(1), np.repeat(["Zoë", "b", "c", "d"], 4))
    facespace("train", listing, "-o", "m.fsp", "--method", "fisherfaces")


@pytest.mark.usefixtures("fisher_model")
def test_refusals_give_the_cure_and_harm_no_file(facespace, tmp_path):  # Case 49.
    (tmp_path / "m.yml").write_text("mine")
    assert re.search("cosine.*--metric euclidean", facespace.refuses("export", "m.fsp", "-o", "m.yml"))
    assert "m.yml: is not OpenCV's" in facespace.refuses("import", "m.yml", "-o", "m.fsp")
    facespace.refuses("import", "m.yml", "-o", "m.yml")
    assert (tmp_path / "m.yml").read_text() == "mine"
    facespace("info", "m.fsp")


@pytest.mark.usefixtures("fisher_model")
def test_numpy_reads_the_model_or_its_basis_alone(facespace, tmp_path):
    facespace("export", "m.fsp", "-o", "all.npz")
    facespace("export", "m.fsp", "-o", "basis.npz", "--basis-only")
    assert stat.S_IMODE((tmp_path / "all.npz").stat().st_mode) == 0o600
    with np.load(tmp_path / "all.npz") as whole, np.load(tmp_path / "basis.npz") as basis:
        assert np.array_equal(whole["crops"], pictures(1))
        assert list(whole["labels"][3:5]) == ["Zoë", "b"]
        assert whole["sources"][5].endswith("5.png")
        projected = (whole["crops"].reshape(16, -1) - basis["mean"]) @ basis["components"].T
        np.testing.assert_allclose(whole["vectors"], projected, atol=1e-4 * abs(projected).max())
        assert set(basis) == {"method", "metric", "preprocess", "shape", "mean", "components", "eigenvalues"}
        assert (basis["method"], list(basis["shape"])) == ("fisherfaces", [30, 26])


@pytest.mark.parametrize("kind", KINDS)
def test_real_faces_get_opencvs_answers(facespace, tmp_path, data, kind):
    def views(numbers):
        paths = [data / f"orl/s{person}/{n}.pgm" for person in range(1, 13) for n in numbers]
        return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]

    known, queries, labels = views([1, 2, 3]), views([6, 7, 8]), np.repeat(np.arange(12, dtype=np.int32), 3)
    peer = KINDS[kind]()
    peer.train(known, labels)
    if kind == "lbph":
        facespace(
            "train",
            save(tmp_path / "train", known, labels),
            "-o",
            "m.fsp",
            "--method",
            "lbph",
            "--closed-set",
        )
    else:
        peer.write(str(tmp_path / "m.yml"))
        facespace("import", "m.yml", "-o", "m.fsp")
    assert_alike(identify(facespace, queries), peer, queries)


def import_parts(facespace, create, step=3):
    """Three imported models of every few pictures each, so that they share their people."""
    for part in range(3):
        peer = create()
        peer.train(pictures(1)[part::step], LABELS[part::step].copy())
        peer.write(str(facespace.folder / f"{part}.yml"))
        facespace("import", f"{part}.yml", "-o", f"{part}.fsp")


@pytest.mark.parametrize("kind", ["eigen", "lbph"])
@pytest.mark.parametrize("order", ["012", "201"])
def test_merged_imports_answer_as_opencv_trained_on_all(facespace, kind, order):
    import_parts(facespace, KINDS[kind])
    assert "keeps" not in facespace("merge", *(f"{part}.fsp" for part in order), "-o", "m.fsp").stderr
    peer = KINDS[kind](15) if kind == "eigen" else KINDS[kind]()
    peer.train(pictures(1), LABELS)
    assert_alike(identify(facespace, pictures(2)), peer, pictures(2))
    if kind == "eigen":
        eigenvalues = facespace.json("info", "m.fsp")[0]["eigenvalues"]
        assert eigenvalues == pytest.approx(peer.getEigenValues().ravel() * 16 / 15, rel=1e-5)


def test_a_merge_of_imports_tells_what_they_lack(facespace):
    import_parts(facespace, lambda: KINDS["eigen"](3))
    assert "Model 1 keeps 3 of the 5 axes" in facespace("merge", "0.fsp", "1.fsp", "-o", "m.fsp").stderr
    import_parts(facespace, KINDS["fisher"], step=1)
    assert "Fisher axes" in facespace.refuses("merge", "0.fsp", "1.fsp", "-o", "m.fsp")
