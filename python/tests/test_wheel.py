"""The wheel that FACESPACE_WHEEL names, in a new environment with NumPy 1 and Debian's own C++ runtime."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

# What any system that runs Python and NumPy has.
BASIC = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\+\+|z))\.so")


def run(*command, cwd=None, status=0):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stdout if status == 0 else result.stderr


@pytest.fixture(scope="module")
def wheel():
    if not os.environ.get("FACESPACE_WHEEL"):
        pytest.skip("FACESPACE_WHEEL is not set")
    return Path(os.environ["FACESPACE_WHEEL"]).resolve()


@pytest.fixture(scope="module")
def debian_runtime(wheel, tmp_path_factory):
    """Fresh from Debian, since installing GCC 16 may have replaced the system's copy."""
    folder = tmp_path_factory.mktemp("runtime")
    (folder / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}", "-oDebug::NoLocking=true"]
    run(*apt, "update")
    run(*apt, "download", "libgcc-s1", "libstdc++6", cwd=folder)
    for package in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder)
    return [next(folder.rglob(name)) for name in ("libgcc_s.so.1", "libstdc++.so.6")]


@pytest.fixture(autouse=True)
def on_debian_runtime(debian_runtime, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", ":".join(str(library.parent) for library in debian_runtime))


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "a venv"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder, "install", "--no-compile", wheel, "numpy<2")
    return folder


def test_the_package_and_the_command_share_a_model(venv, folder, tmp_path):  # Case 54.
    program = """
import sys, numpy as np, facespace
assert np.__version__.startswith("1.")
facespace.Recognizer().fit(sys.argv[1]).save("people.fsp")
images = np.random.default_rng(0).integers(0, 255, (3, 20, 20), np.uint8)
model = facespace.opencv.EigenFaceRecognizer_create()
model.train(images, [4, 5, 6])
assert model.predict(images[1]) == (5, 0) and model.getMean().shape == (1, 400)
try:
    facespace.PCA
except ImportError as error:
    print(error)
"""
    assert "scikit-learn" in run(venv / "bin/python", "-c", program, folder, cwd=tmp_path)
    for command in ([venv / "bin/facespace"], [venv / "bin/python", "-m", "facespace"]):
        answer = run(*command, "identify", "people.fsp", folder / "p3/1.png", "--json", cwd=tmp_path)
        assert json.loads(answer)["label"] == "p3"


def test_it_reads_every_format_and_draws_without_fonts(venv, faces, folder, tmp_path, monkeypatch):
    photo = Image.fromarray(faces.test[6])
    for extension in "avif", "gif", "tif", "webp":
        photo.save(tmp_path / f"photo.{extension}", lossless=True)
    photo.save(tmp_path / "grey.png")
    photo.convert("P").save(tmp_path / "photo.png")
    run("heif-enc", "-q", "95", "grey.png", "-o", "photo.heic", cwd=tmp_path)
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    program = """
import glob, sys, facespace
model = facespace.Recognizer("lbph").fit(sys.argv[1])
print(*model.predict(glob.glob("photo.*")))
facespace.annotate("photo.gif", model.identify_faces("photo.gif"))
"""
    assert run(venv / "bin/python", "-c", program, folder, cwd=tmp_path).split() == ["p3"] * 6


def test_what_needs_a_left_out_library_is_refused(venv, tmp_path):
    Image.new("1", (40, 40)).save(tmp_path / "plain.tif")
    run("tiffcp", "-c", "jbig", "-r", "40", "plain.tif", "fax.tif", cwd=tmp_path)
    assert "the wheel has no JBIG decoder" in run(venv / "bin/facespace", "detect", tmp_path / "fax.tif", status=1)


def test_an_error_crosses_from_the_library_and_leaves_no_exception_in_flight(venv, tmp_path):
    program = """
import ctypes, facespace
try:
    facespace.load("missing.fsp")
except OSError as error:
    print("missing.fsp" in str(error), ctypes.CDLL("libstdc++.so.6")._ZSt19uncaught_exceptionsv())
"""
    assert run(venv / "bin/python", "-c", program, cwd=tmp_path) == "True 0\n"


def test_one_wheel_serves_every_python(wheel):
    assert "-cp310-abi3-" in wheel.name
    assert "facespace/_core.abi3.so" in zipfile.ZipFile(wheel).namelist()


def test_it_needs_no_system_package(venv, debian_runtime):  # Case 54.
    package = next(venv.glob("lib/*/site-packages/facespace"))
    for binary in (package / "bin/facespace", *package.glob("*.so")):
        found = re.findall(r"(\S+) => (.*)", run("ldd", binary))
        assert dict(found)["libstdc++.so.6"].startswith(str(debian_runtime[1]))
        assert [name for name, path in found if str(venv) not in path and not BASIC.match(name)] == []


def test_it_holds_types_and_licences(wheel):
    names = {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}
    assert {"py.typed", "_core.pyi", "LICENSE", "nanobind", "libheif1", "LGPL-3", "facespace-font.ttf"} <= names


def test_its_metadata_names_the_licence_of_all_that_it_bundles_and_none_is_the_gpl(wheel):
    archive = zipfile.ZipFile(wheel)
    files = {Path(name).name: name for name in archive.namelist()}
    declared = set(
        re.search(r"^License-Expression: (.*)", archive.read(files["METADATA"]).decode(), re.M)[1].split(" AND ")
    )
    assert not [licence for licence in declared if re.match("A?GPL", licence)]
    rows = [line.split("|") for line in archive.read(files["NOTICE.md"]).decode().splitlines() if line.startswith("|")]
    licences = {package: row[3].strip().split(" AND ") for row in rows for package in re.findall("`(.*?)`", row[2])}
    stand_ins = set()
    for name in filter(re.compile(r"facespace\.libs/.").match, archive.namelist()):
        original = re.sub(r"-[0-9a-f]{8}(?=\.)|\.own", "", Path(name).name)
        if b"is left out of the facespace wheel" in archive.read(name):
            assert archive.getinfo(name).file_size < 50_000
            stand_ins.add(original.split(".")[0])
            continue
        package = run("dpkg-query", "--search", f"*/{original}").split(":")[0]
        assert package in files
        assert declared.issuperset(licences[package]), package
    assert {"libjbig", "libx265"} <= stand_ins


def test_opencv_is_asked_for_nothing_that_needs_lapack(venv):
    """The wheel's LAPACK is a stand-in."""
    for binary in venv.glob("lib/*/site-packages/facespace/*.so*"):
        wanted = run("nm", "--dynamic", "--undefined-only", "--demangle", binary)
        assert not re.findall(r"cv::(?:gemm|invert|solve|determinant|SV|PCA|mulTransposed|Mat::inv).*", wanted)
        assert not re.findall(r"cv::operator\*\(cv::Mat\w* const&, cv::Mat.*", wanted)
