"""The installed library, used from another project."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", ROOT / "build/release", "--prefix", folder)
    return folder


def test_the_example_in_the_docs_builds_and_names_a_face(prefix, tmp_path):
    blocks = dict(re.findall(r"```(cmake|cpp)\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.S))
    (tmp_path / "CMakeLists.txt").write_text(blocks["cmake"])
    (tmp_path / "main.cpp").write_text(blocks["cpp"])
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    run(prefix / "bin/facespace", "demo", "-o", tmp_path / "demo")
    assert "person-2" in run(tmp_path / "build/door", "demo/train", "demo/train/person-2/01.png", cwd=tmp_path)


def test_public_headers_need_only_each_other_and_the_standard_library(prefix):
    headers = list((prefix / "include").rglob("*.hpp"))
    included = {name for header in headers for name in re.findall(r'#include [<"](.*)[>"]', header.read_text())}
    assert "facespace/recognize/gallery.hpp" in included
    assert not {name for name in included if "." in name and not (prefix / "include" / name).exists()}


# Each prints what its shell offers after $1, with the installed script.
COMPLETERS = {
    "bash": """
source share/bash-completion/completions/facespace
read -ra COMP_WORDS <<<"${1/=/ = }"
[[ $1 == *" " ]] && COMP_WORDS+=("")
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
$(complete -p facespace | awk '{ print $(NF - 1) }') facespace
printf '%s\\n' "${COMPREPLY[@]}"
""",
    "fish": """
set fish_complete_path share/fish/vendor_completions.d
complete --do-complete $argv[2] | cut -f1
""",
    "zsh": """
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'bindkey -e; fpath+=share/zsh/site-functions; autoload compinit; compinit -D -u'
zpty -w shell 'compadd() { [[ $* == *-[DO]\\ * ]] && builtin compadd "$@" && return; local -a found
  builtin compadd -O found "$@"; print -l "" "OFFER "$^found }'
zpty -w shell "$1"$'\\t\\C-a\\C-k''exit'
zpty -r shell >offers
tr -d '\\r' <offers | sed -n 's/^OFFER //p'
""",
}


@pytest.mark.parametrize("shell", COMPLETERS)
@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("re", {"reconstruct", "remove", "rename", "render"}),
        ("appearance ", {"fit", "train"}),
        ("shape train a --la", {"--label-from", "--labels"}),
        ("train a --metric ", {"cosine", "euclidean", "l1", "mahalanobis"}),
        ("evaluate a --method=lbph,fi", {"lbph,fisherfaces"}),
    ],
)
def test_the_shell_completes_commands_options_and_values(prefix, monkeypatch, shell, line, offers):
    if shell == "zsh" and not Path("/dev/pts/ptmx").exists():
        pytest.skip("zsh completes only on a terminal, and this root has none")
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    printed = run(shell, "-c", COMPLETERS[shell], "test", f"facespace {line}", cwd=prefix)
    assert {word.removeprefix("--method=") for word in printed.split()} == offers


def test_the_program_prints_the_installed_script_and_leaves_files_to_the_shell(prefix):
    program = prefix / "bin/facespace"
    assert run(program, "completion", "zsh") == (prefix / "share/zsh/site-functions/_facespace").read_text()
    assert run(program, "--complete", "train", "") == run(program, "--complete", "train", "a", "-o", "") == ""
