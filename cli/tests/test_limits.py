"""Input past each limit in docs/limits.md is refused by name, within 2 GiB of address space."""

import gzip
import io
import json
import resource
import sqlite3
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image

GIB = 1 << 30


def capped(facespace, *words, stdin=b""):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * GIB, 2 * GIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [facespace.path, *words, "--threads", "2"]
    return subprocess.run(command, cwd=facespace.folder, input=stdin, capture_output=True, preexec_fn=cap, check=False)


def refusal(facespace, *words, stdin=b""):
    result = capped(facespace, *words, stdin=stdin)
    assert result.returncode in (1, 2), result
    return result.stderr.decode()


def sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def sparse_array(path, *shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": shape})
    sparse(path, header.getvalue(), header.tell() + int(np.prod(shape)))


def picture(kind, **options):
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, kind, **options)
    return bytearray(file.getvalue())


def claiming(kind, width, height):
    """A small file whose header claims this size."""
    data = picture(kind)
    if kind == "png":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    elif kind == "jpeg":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    elif kind == "gif":
        struct.pack_into("<HH", data, 6, width, height)
        struct.pack_into("<HH", data, data.index(b",\0\0\0\0") + 5, width, height)
    else:
        data = data.replace(b"8 8", b"%d %d" % (width, height), 1)
    return data


def jpeg_of_scans(count):
    """A progressive file whose scans all give the blocks' means."""
    data = picture("jpeg", progressive=True)
    start = data.index(b"\xff\xda")
    scan = data[start : data.index(b"\xff\xc4", start)]
    scan[9] = 0  # With all their bits, so that they may be given again.
    return data[:start] + scan * count + b"\xff\xd9"


def nested_folders(path):
    inner = path.joinpath(*["a"] * 101)
    inner.mkdir(parents=True)
    (inner / "1.png").write_bytes(picture("png"))


@pytest.fixture
def people(facespace, tmp_path):
    """A folder `people`, and its eigenfaces in `people.fsp`."""
    random = np.random.default_rng(1)
    for number in range(200):
        folder = tmp_path / "people" / f"p{number % 4}"
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(0, 256, (16, 16), np.uint8)).save(folder / f"{number}.pgm")
    facespace("train", "people", "-o", "people.fsp", "--method", "eigenfaces", "--components", "5")


IMAGES = {
    "pixels.png": (lambda path: path.write_bytes(claiming("png", 60_000, 60_000)), "128000000"),
    "pixels.jpg": (lambda path: path.write_bytes(claiming("jpeg", 60_000, 60_000)), "128000000"),
    "pixels.gif": (lambda path: path.write_bytes(claiming("gif", 60_000, 60_000)), "128000000"),
    "scans.jpg": (lambda path: path.write_bytes(jpeg_of_scans(101)), "100 scans"),
    "side.pgm": (lambda path: path.write_bytes(claiming("ppm", 65_536, 1)), "65535"),
    "bytes.png": (lambda path: sparse(path, picture("png"), 2 * GIB + 1), "2 GiB"),
    "bytes.csv": (lambda path: sparse(path, b"1,2\n" * 1000, 2 * GIB + 1), "2 GiB"),
    "values.npy": (lambda path: sparse_array(path, 200, 2**24 + 1), "16777216"),
    "samples.npy": (lambda path: sparse_array(path, 100_000_001, 32), "100000000"),
    "memory.npy": (lambda path: sparse_array(path, 3000, 2**20), "needs about"),
    "lines.csv": (lambda path: path.write_bytes(b"\n" * 100_000_001), "100000000 lines"),
    "line.csv": (lambda path: path.write_bytes(b"1" * (2**26 + 1)), "bytes in a line"),
    "columns.csv": (lambda path: path.write_bytes(b"1," * 2_000_001), "2000000 columns"),
    "nested": (nested_folders, "100 nested folders"),
}


@pytest.mark.parametrize("name", IMAGES)
def test_images_past_a_limit(facespace, tmp_path, name):
    make, limit = IMAGES[name]
    make(tmp_path / name)
    message = refusal(facespace, "train", name, "-o", "model.fsp", "--label-from", "(.)")
    assert name in message
    assert limit in message
    if (tmp_path / name).is_file():
        (tmp_path / name).unlink()


@pytest.mark.parametrize(
    ("stream", "limit"),
    [
        (b"YUV4MPEG2 W70000 H2\nFRAME\n", "65535"),
        (b"YUV4MPEG2 W11000 H11000 C444\nFRAME\n", "268435456"),
        (b"YUV4MPEG2 W2 H2" + b" " * 5000 + b"\n", "4096"),
        (b"P6 60000 60000 255\n", "268435456"),
    ],
    ids=["side", "bytes", "header", "pnm"],
)
@pytest.mark.usefixtures("people")
def test_frames_past_a_limit(facespace, stream, limit):
    message = refusal(facespace, "identify", "people.fsp", "-", stdin=stream)
    assert "stdin[0]" in message
    assert limit in message


@pytest.mark.usefixtures("people")
def test_input_at_a_limit_is_read(facespace, tmp_path):
    (tmp_path / "scans.jpg").write_bytes(jpeg_of_scans(100))
    assert facespace.json("identify", "people.fsp", "scans.jpg")[0]["candidates"]


@pytest.mark.usefixtures("people")
def test_8k_video_is_within_the_limits(facespace):
    frames = b"YUV4MPEG2 W7680 H4320 C420 XCOLORRANGE=FULL\n"
    for name in ("p1/1.pgm", "p2/2.pgm"):
        luma = Image.open(facespace.folder / "people" / name).resize((7680, 4320), Image.Resampling.NEAREST).tobytes()
        frames += b"FRAME\n" + luma + b"\x80" * (len(luma) // 2)
    result = capped(facespace, "identify", "people.fsp", "-", "--json", stdin=frames)
    assert result.returncode == 0, result.stderr
    nearest = [json.loads(line)["candidates"][0] for line in result.stdout.splitlines()]
    assert [(each["label"], each["distance"] < 1) for each in nearest] == [("p1", True), ("p2", True)]


LANDMARKS = {
    "pts": "version: 1\nn_points: 2001\n{\n" + "1 2\n" * 2001 + "}\n",
    "csv": "x,y\n" + "1,2\n" * 2001,
    "tem": "2001\n" + "1 2\n" * 2001,
}


@pytest.mark.parametrize("extension", LANDMARKS)
def test_landmarks_past_the_limit(facespace, tmp_path, extension):
    for name in "abc":
        (tmp_path / f"{name}.png").write_bytes(picture("png"))
        (tmp_path / f"{name}.{extension}").write_text(LANDMARKS[extension])
    message = refusal(facespace, "appearance", "train", "a.png", "b.png", "c.png", "-o", "model.fsa")
    assert f"a.{extension}" in message
    assert "2000" in message


def test_an_opencv_outline_past_the_limit(facespace, tmp_path):
    with gzip.open(tmp_path / "outline.xml.gz", "wb", 1) as file:
        file.writelines([b'<?xml version="1.0"?>\n<a>', *[b"1" * 2**20] * 256, b"</a>\n"])
    message = refusal(facespace, "import", "outline.xml.gz", "-o", "model.fsp")
    assert "outline.xml.gz" in message
    assert "256 MiB" in message


@pytest.mark.usefixtures("people")
def test_histograms_past_the_memory(facespace):
    """Each takes 16 MiB. So few would fit, were it not for the index and the threads."""
    few = [f"people/p{number % 4}/{number}.pgm" for number in range(36)]
    words = ["-o", "model.fsp", "--method", "lbph", "--neighbors", "18", "--label-from", r"(\d)\.pgm"]
    message = refusal(facespace, "train", *few, *words)
    assert "needs about" in message
    assert "--neighbors" in message


OPENCV_MODELS = {
    "deep.xml": (b'<?xml version="1.0"?>\n' + b"<a>" * 100_000 + b"</a>" * 100_000, "nested"),
    "deep.yml": (b"%YAML:1.0\na: " + b"[" * 100_000 + b"]" * 100_000, "nested"),
    "bomb.yml.gz": (gzip.compress(b"", mtime=0)[:10] + bytes(3_000_000) + struct.pack("<I", 2 * GIB + 1), "2 GiB"),
}


@pytest.mark.parametrize("name", OPENCV_MODELS)
def test_opencv_models_past_a_limit(facespace, tmp_path, name):
    content, limit = OPENCV_MODELS[name]
    (tmp_path / name).write_bytes(content)
    message = refusal(facespace, "import", name, "-o", "model.fsp")
    assert name in message
    assert limit in message


@pytest.mark.usefixtures("people")
def test_absurd_options(facespace):
    huge = str(2**64 - 1)
    train = ["train", "people", "-o", "model.fsp", "--treat-as", "crops"]
    for words, cause in [
        ([*train, "--size", "65535x65535"], "size"),
        ([*train, "--size", "4096x4096"], "smaller size"),
        ([*train, "--method", "eigenfaces", "--components", huge + "0"], "components"),
        ([*train, "--method", "lbph", "--neighbors", huge], "neighbors"),
        ([*train, "--preprocess", ",".join(["log"] * 33)], "at most 32"),
        (["identify", "people.fsp", "people", "--top", "-1"], "top"),
        (["evaluate", "people", "--per-person", "2", "--repeats", huge], "repeats"),
        (["sample", "people.fsp", "-o", "samples", "--count", huge], "count"),
        (["morph", "people/p0/0.pgm", "people/p1/1.pgm", "--model", "people.fsp", "-o", "m", "--steps", huge], "steps"),
    ]:
        assert cause in refusal(facespace, *words), words
    facespace(*train, "--method", "eigenfaces", "--components", huge)
    assert len(facespace.json("identify", "model.fsp", "people/p0/0.pgm", "--top", huge)[0]["candidates"]) == 4


@pytest.mark.usefixtures("people")
def test_a_model_file_computes_nothing(facespace, tmp_path):
    """SQLite reads the table sqlite_stat1 by itself, so a computed column there would run at the first query."""
    column = "||".join(["hex(zeroblob(400000000))"] * 4)
    with sqlite3.connect(tmp_path / "people.fsp") as database:
        database.executescript(
            "ANALYZE; PRAGMA writable_schema=ON; UPDATE sqlite_master"
            f" SET sql='CREATE TABLE sqlite_stat1(tbl,idx,stat AS({column}))' WHERE name='sqlite_stat1'"
        )
    assert "people.fsp: is cut off or damaged" in refusal(facespace, "info", "people.fsp")
