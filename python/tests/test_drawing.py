"""Names and boxes on photos."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facespace import _core, _input

GREEN, RED = (40, 220, 90), (200, 20, 40)
BOX = (20, 150, 240, 40)


def drawn(name, verdict="match", size=(200, 600)):
    picture = _input.gather_each([np.full(size, 128, np.uint8)], False, _input.ANY_PICTURE)
    return _core.annotate(picture, [(verdict, name, BOX)])


def letters(name):
    """The dark pixels, cut to their extent."""
    dark = drawn(name)[..., 1] < 100
    rows, cols = np.nonzero(dark)
    return dark[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1]


@pytest.mark.parametrize("pair", ["é è", "Ж Щ", "δ λ", "ש ל", "س ك", "李 王", "김 박"])
def test_each_letter_has_its_own_shape(pair):
    assert not np.array_equal(*map(letters, pair.split()))


def test_an_accent_is_put_on_its_letter():
    assert np.array_equal(drawn("Jos\u00e9"), drawn("Jose\u0301"))


def test_hebrew_runs_from_the_right():
    word = letters("\u05dc\u05d5\u05d5\u05d5")  # Only the first letter is tall.
    assert np.nonzero(word[0])[0].min() > word.shape[1] / 2


def test_arabic_letters_are_joined():
    assert letters("\u0633\u0633\u0633").any(axis=0).all()


def test_a_name_is_text_whatever_it_holds(capfd):
    assert letters("<b>x</b>").shape[1] > 4 * letters("x").shape[1]
    assert letters("a\nb").shape[0] < 2 * letters("b").shape[0]
    assert letters("\U0001f600").any()
    assert drawn("long " * 10_000, size=(3, 5)).shape == (3, 5, 3)
    assert capfd.readouterr().err == ""


def test_strangers_have_another_colour():
    for verdict, own, other in ("match", GREEN, RED), ("unknown", RED, GREEN):
        picture = drawn("Ann", verdict)
        assert tuple(picture[170, 20]) == tuple(picture[140, 21]) == own
        assert not (picture == other).all(axis=2).any()


@pytest.mark.parametrize("settings", ["<fontconfig/>", None])
def test_a_machine_without_fonts_or_their_settings(tmp_path, monkeypatch, run_python, settings):
    if settings:
        (tmp_path / "fonts.conf").write_text(settings)
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    run_python("from test_drawing import *; test_each_letter_has_its_own_shape('\u00e9 \u00e8')")


def test_drawing_takes_two_copies_of_the_picture(tmp_path, run_python):
    Image.new("RGB", (6000, 4000)).save(tmp_path / "large.jpg")
    program = """
import facespace, numpy, re
def peak(): return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
facespace.annotate("large.jpg", [])
assert peak() - before < 7 * 6000 * 4000
"""
    run_python(program)
