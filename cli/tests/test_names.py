"""People's names, as file systems, lists and keyboards spell them."""

import os
import shutil
import unicodedata

import numpy as np
import pytest
from PIL import Image

TRAIN = ("-o", "m.fsp", "--method", "nearest")


def enrol(facespace, *names):
    for seed, name in enumerate(names):
        folder = facespace.folder / "people" / name
        folder.mkdir(parents=True)
        for i, levels in enumerate(np.random.default_rng(seed).integers(0, 256, (2, 20, 16), np.uint8)):
            Image.fromarray(levels).save(folder / f"{i}.png")
    return facespace.json("train", "people", *TRAIN)[0]["people"]


def people(facespace):
    return facespace.json("info", "m.fsp")[0]["people"]


@pytest.mark.parametrize("name", ["Zoë", "Đặng", "한솔"])
@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_accents_make_one_person_however_they_are_spelled(facespace, name, on_disk, typed):
    on_disk, typed = unicodedata.normalize(on_disk, name), unicodedata.normalize(typed, name)
    assert enrol(facespace, "Bob", on_disk) == ["Bob", name]
    assert facespace.json("verify", "m.fsp", f"people/{on_disk}/0.png", "--claim", typed)[0]["same"]
    facespace("add", "m.fsp", "people/Bob/0.png", "--label", typed, "--keep-basis")
    facespace("rename", "m.fsp", "Bob", typed)
    assert people(facespace) == [name]
    (facespace.folder / "list.csv").write_text(f"people/{typed}/0.png;{typed}\npeople/Bob/0.png;Bob\n")
    assert facespace.json("train", "list.csv", "people", *TRAIN)[0]["people"] == ["Bob", name]
    facespace("remove", "m.fsp", typed)
    assert people(facespace) == ["Bob"]


def test_names_that_are_not_utf8_stay_apart(facespace):
    spelled = [r"Ren\xe8", r"Ren\xe9"]
    assert enrol(facespace, os.fsdecode(b"Ren\xe8"), os.fsdecode(b"Ren\xe9")) == spelled
    facespace("label", "people", "people", "-o", "names.csv", "--method", "nearest")
    assert facespace.json("train", "names.csv", "people", *TRAIN)[0]["people"] == spelled
    facespace("remove", "m.fsp", spelled[0])
    assert people(facespace) == spelled[1:]


@pytest.mark.parametrize("label", ["", " ", "\u00a0\u200b"])
def test_no_label_is_empty(facespace, label):
    enrol(facespace, "ann", "bob")
    assert "empty" in facespace.refuses("add", "m.fsp", "people/ann", "--label", label)
    assert "empty" in facespace.refuses("rename", "m.fsp", "ann", label)
    np.save(facespace.folder / "labels.npy", ["ann", label, "bob", "bob"])
    assert "empty label" in facespace.refuses("train", "people", "--labels", "labels.npy", *TRAIN)


@pytest.mark.parametrize("character", "\x1b\x7f\x9b\u202e\u2067\u200f\u2028\n")
def test_no_name_steers_the_terminal(facespace, character):
    name, persian = f"a{character}zz", "نیک\u200cپی"
    assert enrol(facespace, name, persian) == [name, persian]
    commands = [["info", "m.fsp"], ["info", "m.fsp", "--json"], ["add", "m.fsp", "people"], ["remove", "m.fsp", name]]
    results = [facespace.run(*words) for words in [*commands, ["remove", "m.fsp", name]]]
    assert persian in results[0].stdout
    for result in results:
        assert f"{character}zz" not in result.stdout + result.stderr


def test_folders_of_systems_are_nobody(facespace):
    enrol(facespace, "ann", "bob")
    root = facespace.folder / "people"
    for name in ("@eaDir", "$RECYCLE.BIN", "lost+found", "#recycle", "System Volume Information", "ann/@__thumb"):
        shutil.copytree(root / "bob", root / name)
    for inputs in ([root], root.glob("*")):
        model = facespace.json("train", *inputs, *TRAIN)[0]
        assert (model["people"], model["images"]) == (["ann", "bob"], 4)
    assert "system keeps" in facespace.refuses("train", *root.glob("*/*.png"), *TRAIN)
    assert len(facespace.json("identify", "m.fsp", root / "lost+found")) == 2


def test_a_long_label_pads_no_other_row(facespace):
    enrol(facespace, "ann", "bob", "cyd")
    before = facespace("identify", "m.fsp", "people").stdout.splitlines()
    facespace("rename", "m.fsp", "cyd", "c" * 5000)
    assert facespace("identify", "m.fsp", "people").stdout.splitlines()[:5] == before[:5]


def test_one_of_a_thing_is_singular(facespace):
    enrol(facespace, "ann")
    assert "1 image of 1 person" in facespace("train", "people/ann/0.png", *TRAIN).stdout
