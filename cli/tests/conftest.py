"""Fixtures that run the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Program:
    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def within(self, folder):
        return Program(self.path, folder)

    def run(self, *words):
        command = [self.path, *map(str, words)]
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, cwd=self.folder, timeout=300, check=False, **streams)

    def __call__(self, *words):
        """Runs a command that must succeed."""
        result = self.run(*words)
        assert result.returncode == 0, result.stderr
        return result

    def json(self, *words):
        return [json.loads(line) for line in self(*words, "--json").stdout.splitlines()]

    def refuses(self, *words):
        """Runs a command that must fail in an orderly way, and returns its message."""
        result = self.run(*words)
        assert result.returncode in (1, 2), result
        assert "Sanitizer" not in result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def program_path():
    return Path(os.environ.get("FACESPACE_PROGRAM", ROOT / "build/release/facespace")).resolve()


@pytest.fixture(scope="session")
def program(program_path):
    return Program(program_path, None)


@pytest.fixture
def facespace(program, tmp_path):
    """The program, working in the test's own folder."""
    return program.within(tmp_path)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("FACESPACE_DATA"):
        pytest.skip("FACESPACE_DATA is not set")
    return Path(os.environ["FACESPACE_DATA"]).resolve()
