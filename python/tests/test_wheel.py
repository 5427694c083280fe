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


def run(*command, cwd=None):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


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


def test_it_reads_formats_that_need_the_plugin(venv, faces, folder, tmp_path):
    Image.fromarray(faces.test[6]).save(tmp_path / "photo.gif")
    program = "import sys, facespace; print(facespace.Recognizer('lbph').fit(sys.argv[1]).predict('photo.gif'))"
    assert run(venv / "bin/python", "-c", program, folder, cwd=tmp_path) == "p3\n"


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
    assert {"py.typed", "_core.pyi", "LICENSE", "nanobind", "libgraphicsmagick-q16-3", "GPL-2"} <= names
