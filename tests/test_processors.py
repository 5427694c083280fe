"""The program on x86-64 processors older than the one that built it."""

import json
import platform
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(__file__).parents[1] / "build/release"
pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="for x86-64 only")


def run(*command, check=True):
    return subprocess.run(command, check=check, capture_output=True, text=True, timeout=300)


def emulated(processor, *words, check=True):
    return run("qemu-x86_64", "-cpu", processor, BUILD / "facespace", *words, check=check)


@pytest.mark.parametrize("processor", ["Westmere", "core2duo"])
def test_the_default_method_runs_without_avx(processor, tmp_path):
    run(BUILD / "facespace", "demo", "-o", tmp_path / "demo")
    people = [tmp_path / f"demo/train/person-{number}" for number in (1, 2, 3)]
    emulated(
        processor, "train", *(file for person in people for file in person.glob("0[12].png")), "-o", tmp_path / "m"
    )
    answer = emulated(processor, "identify", tmp_path / "m", people[1] / "03.png", "--closed-set", "--json")
    assert json.loads(answer.stdout)["label"] == "person-2"


def test_a_processor_without_ssse3_gets_a_message():
    result = emulated("qemu64", "--version", check=False)
    assert result.returncode == 1
    assert "needs a processor with SSSE3" in result.stderr


def test_only_the_kernels_for_avx_hold_its_instructions():
    """GCC compiles an implicit member for the instruction set of the kernel that first uses it, and all share it."""
    listing = run("objdump", "--disassemble", "--no-show-raw-insn", BUILD / "libfacespace.so").stdout
    with_avx = [code.partition("\n")[0] for code in listing.split("\n\n") if re.search(r":\tv[a-z]", code)]
    assert with_avx
    assert [name for name in with_avx if "N_AVX" not in name] == []
