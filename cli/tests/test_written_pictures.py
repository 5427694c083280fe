"""The picture files that the program writes, as Pillow reads them."""

import numpy as np
import pytest
from PIL import Image

PICTURE = Image.fromarray(np.random.default_rng(3).integers(30, 226, (3, 4, 3), np.uint8)).resize((75, 53))


@pytest.mark.parametrize("extension", ["bmp", "gif", "jpg", "pnm", "png", "tif", "webp"])
def test_every_format(facespace, tmp_path, extension):
    PICTURE.save(tmp_path / "in.png")
    facespace("detect", "in.png", "--draw", f"out.{extension}")
    written = np.asarray(Image.open(tmp_path / f"out.{extension}").convert("RGB"), float)
    assert np.abs(written - PICTURE).mean() <= {"gif": 6, "jpg": 2, "webp": 3}.get(extension, 0)


@pytest.mark.parametrize("name", ["out.heic", "out.avif", "out.dng"])
def test_a_format_that_is_not_written_is_refused(facespace, tmp_path, name):
    PICTURE.save(tmp_path / "in.png")
    assert "end it in .png" in facespace.refuses("detect", "in.png", "--draw", name)
    assert not (tmp_path / name).exists()
