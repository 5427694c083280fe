"""Tables as pandas saves them, and lists as Windows and databases do."""

import csv
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

NAMES = np.repeat(["ann", "bob", "cyd"], 3)
PATHS = [f"faces/{i}.png" for i in range(9)]
LENGTH = 12


def vectors(seed):
    """Each person's values are another's in reverse or shifted, so that a wrong order names the wrong person."""
    ramp = np.arange(LENGTH) - 4.5
    return np.repeat([ramp, ramp[::-1], np.roll(ramp, 5)], 3, 0) + np.random.default_rng(seed).normal(
        0, 0.1, (9, LENGTH)
    )


def frame(seed=1, prefix=None):
    table = pd.DataFrame(vectors(seed))
    return table if prefix is None else table.add_prefix(prefix)


def named(**others):
    return frame().assign(name=NAMES, **others)


def in_cells(convert, **others):
    return pd.DataFrame({"name": NAMES, **others, "embedding": [convert(row) for row in vectors(1)]})


FORMS = {
    "plain": lambda: named().to_csv(),
    "no index": lambda: named().to_csv(index=False),
    "no header": lambda: named().to_csv(header=False),
    "neither": lambda: named().to_csv(header=False, index=False),
    "no index label": lambda: named().to_csv(index_label=False),
    "names as index": lambda: named().set_index("name").to_csv(),
    "unnamed names": lambda: frame().set_axis(NAMES).to_csv(),
    "formatted header": lambda: frame().rename(columns="{:.2f}".format).assign(name=NAMES).to_csv(index=False),
    "odd heading": lambda: frame().assign(who=NAMES).to_csv(index=False),
    "numbered names": lambda: frame().assign(who=NAMES).rename(columns={"who": LENGTH}).to_csv(index=False),
    "reset index": lambda: named().reset_index().to_csv(),
    "saved twice": lambda: frame(1, "e").assign(name=NAMES, **{"Unnamed: 0": range(9)}).to_csv(),
    "shuffled": lambda: named().sample(frac=1, random_state=1).to_csv(),
    "remarks": lambda: named(age=range(30, 39), score=0.5).to_csv(),
    "ids": lambda: frame(1, "f_").assign(name=NAMES, photo_id=range(9)).to_csv(index=False),
    "path": lambda: named(path=PATHS).to_csv(),
    "path, prefix": lambda: frame(1, "x").assign(path=PATHS, label=NAMES).to_csv(index=False),
    "path as index": lambda: frame().assign(who=NAMES).set_axis(PATHS).to_csv(),
    "path, no header": lambda: named().set_axis(PATHS).to_csv(header=False),
    "lost pictures": lambda: named(file=[f"gone/{path}" for path in PATHS]).to_csv(index=False),
    "box": lambda: frame(1, "e").assign(box=[[1, 2, 3, 4]] * 9, who=NAMES).to_csv(),
    "tabs": lambda: named().to_csv(sep="\t"),
    "spaces": lambda: named().to_csv(sep=" ", index=False),
    "decimal commas": lambda: named().to_csv(sep=";", decimal=",", index=False),
    "quoted": lambda: named().to_csv(quoting=csv.QUOTE_ALL),
    "lists": lambda: in_cells(np.ndarray.tolist).to_csv(),
    "lists, no header": lambda: in_cells(np.ndarray.tolist).to_csv(header=False, index=False),
    "lists of scalars": lambda: in_cells(list).to_csv(index=False),
    "lists, tabs": lambda: in_cells(np.ndarray.tolist).to_csv(sep="\t"),
    "arrays": lambda: in_cells(np.array).to_csv(),
    "rows": lambda: in_cells(np.atleast_2d).to_csv(),
    "reprs": lambda: in_cells(lambda row: repr(row.astype("f4"))).to_csv(),
    "tuples": lambda: in_cells(lambda row: tuple(row.tolist())).to_csv(),
    "joined": lambda: in_cells(lambda row: " ".join(map(str, row))).to_csv(),
    "lists, path, box": lambda: in_cells(np.ndarray.tolist, path=PATHS, box=[[1, 2, 3, 4]] * 9).to_csv(),
}


@pytest.fixture(autouse=True)
def pictures(tmp_path):
    (tmp_path / "faces").mkdir()
    for i, path in enumerate(PATHS):
        Image.fromarray(np.random.default_rng(i).integers(0, 256, (20, 16), np.uint8)).save(tmp_path / path)


def train(facespace, content, *options, model="m.fsp"):
    (facespace.folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return facespace.json("train", "t.csv", "-o", model, "--method", "nearest", *options)[0]


def nearest(facespace, name):
    return [answer["candidates"][0] for answer in facespace.json("identify", "m.fsp", name)]


def names_for(facespace, table, **how):
    table.to_csv(facespace.folder / "q.csv", **how)
    return [candidate["label"] for candidate in nearest(facespace, "q.csv")]


@pytest.mark.parametrize("form", FORMS)
def test_embeddings_load_as_pandas_saves_them(facespace, form):
    model = train(facespace, FORMS[form](), "--metric", "euclidean")
    assert (model["images"], model["dimensions"], model["size"]) == (9, LENGTH, None)
    np.save(facespace.folder / "same.npy", vectors(1))
    found = nearest(facespace, "same.npy")
    assert [candidate["label"] for candidate in found] == list(NAMES)
    assert max(candidate["distance"] for candidate in found) < 0.02


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("rows", [1, 9])
def test_the_header_of_a_query_is_no_vector(facespace, index, rows):
    train(facespace, named().to_csv())
    assert names_for(facespace, frame(2)[:rows], index=index) == list(NAMES[:rows])


@pytest.mark.parametrize("columns", [[0], [3, 7, 9], [0, 2, 4, 6, 8, 10]])
@pytest.mark.parametrize("index", [True, False])
def test_the_header_of_some_columns_is_no_vector(facespace, columns, index):
    model = train(facespace, named()[[*columns, "name"]].to_csv(index=index))
    assert (model["images"], model["dimensions"]) == (9, len(columns))


@pytest.mark.parametrize("prefix", [None, "e", "size "])
def test_columns_are_matched_by_heading(facespace, prefix):
    def backwards(seed):
        return frame(seed, prefix).assign(name=NAMES).iloc[:, ::-1]

    train(facespace, frame(1, prefix).assign(name=NAMES).to_csv())
    assert names_for(facespace, backwards(2)) == list(NAMES)
    assert names_for(facespace, frame(2, prefix).iloc[:, ::-1], index=False) == list(NAMES)
    for seed, options in enumerate([[], ["--keep-basis"]], 3):
        backwards(seed).to_csv(facespace.folder / "more.csv", index=False)
        facespace("add", "m.fsp", "more.csv", *options)
        found = nearest(facespace, "more.csv")
        assert [candidate["image"] for candidate in found] == [f"more.csv[{i}]" for i in range(9)]
        assert names_for(facespace, frame(seed, prefix)) == list(NAMES)
    assert facespace.json("evaluate", "t.csv", "--test", "more.csv", "--csv", "answers.csv")
    assert pd.read_csv(facespace.folder / "answers.csv").eval("label == taken_for").all()


def test_columns_that_cannot_be_matched_are_refused(facespace):
    table = pd.DataFrame({"name": ["ann", "bob"], "width": [1.5, 9.5], "height": [9.5, 1.5]})
    train(facespace, table.iloc[:, ::-1].to_csv(), model="other.fsp")
    train(facespace, table.to_csv())
    table.rename(columns={"width": "depth"}).to_csv(facespace.folder / "q.csv")
    assert "no column 'width'" in facespace.refuses("identify", "m.fsp", "q.csv")
    assert "columns" in facespace.refuses("merge", "m.fsp", "other.fsp", "-o", "both.fsp")
    train(facespace, FORMS["neither"]())
    frame(2).iloc[:, ::-1].to_csv(facespace.folder / "q.csv")
    assert "out of order" in facespace.refuses("identify", "m.fsp", "q.csv")


@pytest.mark.parametrize(
    "columns",
    [
        {f"{axis}{i}": i + 0.5 for i in range(5) for axis in "xy"},
        {"x": 1.5, "y": 2.5, "w": 9.5, "h": 9.5, "confidence": 0.9},
        {"bbox": [[1.5, 2, 9, 9, 0.9]] * 9},
        {"rater1": 1, "rater2": 0, "rater3": 1},
    ],
)
def test_a_list_with_numbers_about_its_pictures_stays_a_list(facespace, columns):
    assert train(facespace, pd.DataFrame({"path": PATHS, "name": NAMES, **columns}).to_csv())["size"] == [16, 20]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("windows-1252", ["René", "Šárka"]),
        ("cp1251", ["Иван", "Ольга"]),
        ("cp932", ["山田", "表"]),
        ("UTF-16LE", ["É", "李"]),
    ],
)
def test_a_code_page_is_read_when_it_is_named(facespace, encoding, names):
    content = f"{PATHS[0]};{names[0]}\r\n{PATHS[1]};{names[1]}".encode(encoding)
    assert train(facespace, content, "--encoding", encoding)["people"] == names
    assert "--encoding" in facespace.refuses("train", "t.csv", "-o", "m.fsp")
    assert len(facespace.json("detect", "t.csv", "--encoding", encoding)) == 2
    (facespace.folder / "names.txt").write_bytes("\n".join(names).encode(encoding))
    options = ["--labels", "names.txt", "--encoding", encoding, "--method", "nearest", "-o", "m.fsp"]
    assert facespace.json("train", *PATHS[:2], *options)[0]["people"] == names
    assert train(facespace, content.decode(encoding).encode("utf-8-sig"), "--encoding", encoding)["people"] == names


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("path,name\n", "no rows"),
        ("Our faces\n\nfile;person\r\n;\r\n", "no rows"),
        (named()[:0].to_csv(), "no rows"),
        (f"{PATHS[0]};a\0\0\n", "line 1: holds a NUL"),
        (f"path,name\n{PATHS[0]},ann\n{PATHS[1]},bob\0\n", "line 3: holds a NUL"),
        (in_cells(lambda row: np.tile(row, 100)).to_csv(), "shortened"),
        (in_cells(lambda row: row.tolist() if row[0] < 0 else None).to_csv(), "line 5: has no vector"),
        (in_cells(lambda row: row.tolist() if row[0] > 0 else None).to_csv(), "line 2: has no vector"),
    ],
    ids=range(8),
)
def test_the_real_cause_is_named(facespace, content, cause):
    (facespace.folder / "t.txt").write_text(content)
    assert cause in facespace.refuses("train", "t.txt", "-o", "m.fsp")


def test_a_workbook_and_an_unknown_encoding_are_named(facespace):
    with zipfile.ZipFile(facespace.folder / "t.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    assert "workbook" in facespace.refuses("train", "t.xlsx", "-o", "m.fsp")
    assert "workbook" in facespace.refuses("train", "faces", "--labels", "t.xlsx", "-o", "m.fsp")
    (facespace.folder / "t.csv").write_text(PATHS[0])
    assert "'ansi' is not known" in facespace.refuses("train", "t.csv", "--encoding", "ansi", "-o", "m.fsp")
