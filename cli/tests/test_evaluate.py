"""The verb evaluate, against scikit-learn where that computes the same."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

PEOPLE, EACH = 12, 8
VECTORS = ["x.npy", "--labels", "y.npy"]


@pytest.fixture
def vectors(facespace):
    """Overlapping clusters in x.npy and y.npy. Row i is of person i % PEOPLE."""
    random = np.random.default_rng(4)
    y = np.arange(PEOPLE * EACH) % PEOPLE
    x = random.normal(size=(PEOPLE, 20))[y] + random.normal(0, 1.1, (len(y), 20))
    np.save(facespace.folder / "x.npy", x)
    np.save(facespace.folder / "y.npy", y)
    return x, y


def outcomes(path):
    """The CSV's rows, in the order of the array's."""
    with path.open(newline="") as file:
        return sorted(csv.DictReader(file), key=lambda row: int(re.search(r"\[(\d+)", row["path"])[1]))


def save_test_set(folder, x, y):
    np.save(folder / "tx.npy", x)
    np.save(folder / "ty.npy", y)
    return ["--test", "tx.npy", "--test-labels", "ty.npy"]


def test_figures_equal_scikit_learns(facespace, vectors):
    x, y = vectors
    (result,) = facespace.json("evaluate", *VECTORS, "--train-match", r"\[(\d|1\d|2[0-3])\]")
    distances = metrics.pairwise_distances(x[24:], x[:24]).reshape(-1, 2, PEOPLE).min(axis=1)
    truth, named = y[24:], distances.argmin(axis=1)
    assert result["rank1"] == metrics.accuracy_score(truth, named) < 0.9
    interval = binomtest(int((truth == named).sum()), len(truth)).proportion_ci(method="wilson")
    assert result["interval"] == pytest.approx(list(interval))
    for rank, share in enumerate(result["cmc"][: PEOPLE - 1], 1):
        assert share == pytest.approx(metrics.top_k_accuracy_score(truth, -distances, k=rank))

    confusions = np.diag(np.bincount(truth[truth == named], minlength=PEOPLE))
    for pair in result["confusions"]:
        confusions[int(pair["label"]), int(pair["taken_for"])] = pair["count"]
    assert (confusions == metrics.confusion_matrix(truth, named)).all()

    same, scores = (truth[:, None] == np.arange(PEOPLE)).ravel(), -distances.ravel()
    false, true, _ = metrics.roc_curve(same, scores, drop_intermediate=False)
    assert result["auc"] == pytest.approx(metrics.roc_auc_score(same, scores))
    assert result["equal_error_rate"] == pytest.approx(np.interp(0, false + true - 1, false))
    points = set(zip(result["roc"]["false_accept"], result["roc"]["true_accept"], strict=True))
    assert len(points) > 50
    assert points <= set(zip(false, true, strict=True))


@pytest.mark.parametrize("split", ["--folds=4", "--leave-one-out"])
def test_cross_validation_refits_as_scikit_learn_does(facespace, vectors, split):
    facespace("evaluate", *VECTORS, split, "--method", "eigenfaces", "--components", 5, "--csv", "out.csv")
    rows = outcomes(facespace.folder / "out.csv")
    folds = PredefinedSplit([int(row["split"]) for row in rows]) if "folds" in split else LeaveOneOut()
    expected = cross_val_predict(make_pipeline(PCA(5), KNeighborsClassifier(1)), *vectors, cv=folds)
    assert [int(row["taken_for"]) for row in rows] == list(expected)


def test_draws_are_per_person_and_repeat_by_seed(facespace, vectors):  # Case 24.
    command = ["evaluate", *VECTORS, "--per-person", "3,1", "--repeats", 4, "--method", "nearest,fisherfaces"]
    results = facespace.json(*command)
    sizes = [(count, 4 * PEOPLE * (EACH - count)) for count in (1, 3)]
    assert [(result["per_person"], result["images"]) for result in results] == 2 * sizes
    assert facespace.json(*command) == results
    assert facespace.json(*command, "--seed", 1)[0]["cmc"] != results[0]["cmc"]


def test_overlap_is_reported_and_can_be_dropped(facespace, vectors):  # Case 24.
    x, y = vectors
    test = save_test_set(facespace.folder, np.vstack([x[7], x[:5] + 0.5]), np.r_[y[7], y[:5]])
    assert "duplicate" in facespace("evaluate", *VECTORS, *test).stderr
    (result,) = facespace.json("evaluate", *VECTORS, *test)
    assert result["duplicates"] == [{"test": "tx.npy[0]", "training": "x.npy[7]"}]
    (result,) = facespace.json("evaluate", *VECTORS, *test, "--drop-duplicates")
    assert (result["duplicates"], result["images"]) == ([], 5)


def test_open_set_counts_equal_those_of_train_and_identify(facespace, vectors):
    x, y = vectors
    random = np.random.default_rng(5)
    queries = np.vstack([x[:40] + random.normal(0, 0.8, (40, 20)), random.normal(0, 1.5, (60, 20))])
    labels = np.r_[y[:40], np.full(60, 99)]
    test = save_test_set(facespace.folder, queries, labels)
    (result,) = facespace.json("evaluate", *VECTORS, *test, "--false-accept", 0.2)
    facespace("train", *VECTORS, "-o", "model.fsp", "--false-accept", 0.2)
    answers = facespace.json("identify", "model.fsp", "tx.npy")
    names = [answer["label"] for answer in answers]
    found = result["open_set"]
    assert (result["images"], found["enrolled"], found["strangers"]) == (40, 40, 60)
    assert found["named"] == sum(name == str(label) for name, label in zip(names, labels, strict=True)) > 0
    assert found["strangers_passed"] == sum(name is not None for name in names[40:]) > 0

    is_right = [answer["candidates"][0]["label"] == str(label) for answer, label in zip(answers, labels, strict=True)]
    scores = np.where((labels == 99) | is_right, [answer["strangeness"] for answer in answers], 1e9)
    false, true, _ = metrics.roc_curve(labels != 99, -scores, drop_intermediate=False)
    assert found["equal_error_rate"] == pytest.approx(np.interp(0, false + true - 1, false))
    assert found["equal_error_rate"] > 0


def test_strangers_are_made_from_half_of_the_people(facespace, vectors):
    found = facespace.json("evaluate", *VECTORS, "--folds", 4)[0]["open_set"]
    assert "every second person" in found["protocol"]
    assert (found["enrolled"], found["strangers"]) == (PEOPLE * EACH // 4, PEOPLE * EACH)
    assert facespace.json("evaluate", *VECTORS, "--closed-set")[0]["open_set"] is None


def test_methods_side_by_side_each_get_their_own_picture_size(facespace):
    np.save(facespace.folder / "x.npy", np.random.default_rng(6).integers(0, 256, (8, 140, 140), dtype=np.uint8))
    np.save(facespace.folder / "y.npy", np.arange(8) % 2)
    command = ["evaluate", *VECTORS, "--folds", 2, "--method"]
    together = facespace.json(*command, "eigenfilters,nearest")
    assert together == facespace.json(*command, "eigenfilters") + facespace.json(*command, "nearest")


def test_groups_come_from_a_column_and_csv_cells_stay_text(facespace):
    lines = ["path;label;Light"]
    for number, light in enumerate(3 * ["day", "dusk", "night", "@fog"]):
        (facespace.folder / f"{number}.pgm").write_bytes(b"P5 2 1 255 " + bytes([number // 4 * 80, 40 + number]))
        lines.append(f"{number}.pgm;=person{number // 4};{light}")
    (facespace.folder / "list.csv").write_text("\n".join(lines))
    command = [
        "evaluate",
        "list.csv",
        "--method",
        "nearest",
        "--group-column",
        "Light",
        "--train-group",
        "day",
    ]
    (result,) = facespace.json(*command, "--groups", "day,dark=dusk,dark=night", "--csv", "out.csv")
    assert [(group["group"], group["images"]) for group in result["groups"]] == [("dark", 6), ("other", 3)]
    assert facespace.json(*command, "--test-group", "@fog", "--csv", "out.csv")[0]["images"] == 3
    with (facespace.folder / "out.csv").open(newline="") as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)


@pytest.mark.parametrize(
    ("words", "culprit"),
    [
        ("--folds 1", "folds"),
        ("--folds 3 --leave-one-out", "choose one"),
        ("--per-person 8", "no image to test"),
        ("--train-match nowhere", "nowhere"),
        ("--train-match x", "no image is left"),
        ("--group-from (", "regular expression"),
        ("--group-from [0-9] --train-group z", "'z'"),
        ("--group-column day", "day"),
        ("--method nearest --components 3", "components"),
        ("--csv y.npy", "overwritten"),
        ("--report x.npy", ".html"),
    ],
)
def test_refusals_name_the_culprit(facespace, vectors, words, culprit):
    assert culprit in facespace.refuses("evaluate", *VECTORS, *words.split())


def examples(name):
    """Each evaluation in a page of the manual, with the output that follows it."""
    page = (Path(__file__).parents[2] / "docs" / name).read_text().replace("\\\n", "")
    return re.findall(r"^\$ facespace (evaluate .*?)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(("command", "shown"), examples("yale-b.md"), ids=["yale-b", "yale-a"])
def test_the_worked_examples_print_what_the_manual_shows(facespace, data, command, shown):
    for name in ("yaleb50", "yalea"):
        (facespace.folder / name).symlink_to(data / name)
    printed = [line.split() for line in facespace(*shlex.split(command)).stdout.splitlines()]
    for line in map(str.split, shown.splitlines()):
        # The sign of a filter's response may round either way on another processor.
        assert line in printed or (line[0] == "eigenfilters" and any(about_equal(line, other) for other in printed))


def about_equal(a, b):
    """Whether two rows of one method have nearly the same counts, out of the same totals."""
    ours, theirs = (np.array(re.findall(r"(\d+)/(\d+)", " ".join(row)), dtype=int) for row in (a, b))
    return a[:1] == b[:1] and ours.shape == theirs.shape and (abs(ours - theirs) <= [2, 0]).all()
