"""What holds for every verb. A verb or a path option that COMMANDS lacks fails the first tests."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
ONE, TWO = "people/p0/0.png", "people/p1/1.png"
TRAIN = "--method eigenfaces --labels labels.txt"
COMMANDS = {
    "demo": "-o out",
    "train": f"people -o out.fsp {TRAIN} --shape-model m.fsm",
    "identify": "m.fsp people --draw out",
    "verify": f"m.fsp {ONE} {TWO}",
    "evaluate": f"people --test list.csv --test-labels more.txt --report out.html --csv out.csv {TRAIN}",
    "add": "edited.fsp people",
    "remove": f"edited.fsp {ONE}",
    "rename": "edited.fsp p1 ../x",
    "merge": "m.fsp copy.fsp -o out.fsp",
    "calibrate": "edited.fsp --threshold 0.2",
    "import": "m.yml -o out.fsp",
    "export": "m.fsp -o out.yml",
    "info": "m.fsp",
    "pictures": "m.fsp -o out.png",
    "reconstruct": f"m.fsp {ONE} -o out.png",
    "project": "m.fsp people -o out.csv --labels labels.txt",
    "detect": f"{ONE} --model m.fsp --method dffs --draw out.png --map out.npy",
    "detect train": "people --backgrounds wall.png -o out.fsd --effort 0.01",
    "align": "people -o out",
    "label": "people list.csv --true-labels more.txt -o out.csv --report out.html --model out.fsp --method eigenfaces",
    "group": "people -o out.csv --report out.html --method eigenfaces",
    "withdraw": "edited.fsp",
    "appearance train": "people -o out.fsa --report out.html --face-size 24",
    "appearance fit": f"m.fsa {ONE} -o out --draw out2 --report out.html --from-landmarks",
    "average": "people --by-label --model m.fsa -o out --face-size 24",
    "morph": f"{ONE} {TWO} --model m.fsa -o out --steps 3 --face-size 24",
    "caricature": f"m.fsa {ONE} -o out.png",
    "shift": f"{ONE} --from people --to list.csv --model m.fsa -o out.png",
    "sample": "m.fsa -o out --count 2 --face-size 24",
    "fill": f"m.fsa {ONE} --mask mask.png -o out.png",
    "shape": "people/p0 -o out --lights lights.txt",
    "shape train": "people -o out.fsm --lights all-lights.txt",
    "shape fit": f"m.fsm {ONE} -o out",
    "render": "surface/surface.fss -o out.png",
    "completion": "bash",
}
# These take seconds, so they run to their end only where a test cannot do without.
SLOW = {"demo", "detect train"}
every_verb = pytest.mark.parametrize("verb", COMMANDS)
every_quick_verb = pytest.mark.parametrize("verb", [verb for verb in COMMANDS if verb not in SLOW])

LIGHTS = [(0, 0), (-30, 10), (30, -10), (10, 35), (-10, -35)]
FACE = np.array([[12, 16], [28, 16], [20, 25], [14, 34], [26, 34]])


def write_person(folder, person, random):
    """A spotted dome under each light, with five landmarks."""
    folder.mkdir(parents=True)
    y, x = np.mgrid[23.5:-24:-1, -19.5:20]
    normals = np.dstack([x / (24 + 3 * person), y / 45, np.ones_like(x)])
    albedo = random.uniform(90, 240, (12, 10)).repeat(4, 0).repeat(4, 1) / np.linalg.norm(normals, axis=2)
    for i, (a, e) in enumerate(np.radians(LIGHTS)):
        shading = np.maximum(normals @ [np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)], 0)
        Image.fromarray((albedo * shading).astype(np.uint8)).save(folder / f"{i}.png")
        points = "".join(f"{x} {y}\n" for x, y in FACE + random.normal(0, 0.5, FACE.shape))
        (folder / f"{i}.pts").write_text(f"version: 1\nn_points: 5\n{{\n{points}}}\n")


@pytest.fixture(scope="module")
def prepared(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    random = np.random.default_rng(1)
    for person in range(3):
        write_person(folder / f"people/p{person}", person, random)
    (folder / "people/p2/up").symlink_to("..")
    (folder / "people/p2/self").symlink_to("self")
    pictures = [f"people/p{person}/{i}.png" for person in range(3) for i in range(len(LIGHTS))]
    (folder / "list.csv").write_text("\n".join(pictures))
    (folder / "firsts.csv").write_text("".join(f"people/p{person}/0.png;p{person}\n" for person in range(3)))
    for name in ("labels.txt", "more.txt"):
        (folder / name).write_text("\n".join(path.split("/")[1] for path in pictures))
    (folder / "lights.txt").write_text("".join(f"{a} {e}\n" for a, e in LIGHTS))
    (folder / "all-lights.txt").write_text((folder / "lights.txt").read_text() * 3)
    Image.fromarray(random.integers(0, 256, (200, 200), np.uint8)).save(folder / "wall.png")
    Image.fromarray(np.pad(np.full((8, 8), 255, np.uint8), [(20, 20), (16, 16)])).save(folder / "mask.png")
    for command in (
        "train people -o m.fsp --method eigenfaces",
        "label firsts.csv list.csv --model edited.fsp --method eigenfaces",
        "train people/p1 people/p2 -o copy.fsp --method eigenfaces",
        "export m.fsp -o m.yml",
        "appearance train people -o m.fsa --face-size 24",
        "shape train people -o m.fsm --lights all-lights.txt",
        "shape people/p0 -o surface --lights lights.txt",
    ):
        program.within(folder)(*command.split())
    return folder


@pytest.fixture
def facespace(program, prepared, tmp_path):
    """The program, in a copy of the inputs that lies deep enough to show an escape."""
    return program.within(shutil.copytree(prepared, tmp_path / "a/b/work", symlinks=True))


def words_of(verb, changes=None):
    return [*verb.split(), *((changes or {}).get(word, word) for word in COMMANDS[verb].split())]


def outputs_of(verb):
    return [word for word in COMMANDS[verb].split() if word.startswith("out")]


def inputs_of(verb, folder):
    return [word for word in COMMANDS[verb].split() if (folder / word).exists()]


def contents(folder):
    """Of every file, but for the outputs and the model that is edited in place."""
    files = {path: path.relative_to(folder).parts[0] for path in folder.rglob("*") if not path.is_symlink()}
    kept = [path for path, top in files.items() if not top.startswith(("out", "edited")) and path.is_file()]
    return {path: path.read_bytes() for path in kept}


def clear_outputs(folder):
    for path in folder.glob("out*"):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def assert_orderly(result):
    assert result.returncode in (0, 1, 2), result
    assert not re.search("filesystem error|terminate called|Sanitizer", result.stderr)


def test_every_verb_has_a_command(facespace):
    assert re.findall(r"(?m)^  (?!facespace)(\w+(?: \w+)?)  ", facespace("--help").stdout) == list(COMMANDS)


@every_verb
def test_the_command_gives_every_path_option(facespace, verb):
    paths = facespace(*verb.split(), "--help").stdout.split("\nOptions")[0]
    assert set(re.findall(r"(?m)^  (-[-\w]+)", paths)) <= set(COMMANDS[verb].split())


@every_verb
def test_help_fits_the_screen_and_its_examples_parse(facespace, verb):
    _, usage, *tables = facespace("help", *verb.split()).stdout.split("\n\n")
    assert max(map(len, "\n".join(tables).splitlines())) <= 100
    examples = re.findall(rf"facespace ({verb}\b[^#|)\n]*)", usage.split("\n", 1)[1])
    assert examples
    for example in examples if verb != "demo" else []:
        assert facespace.within(facespace.folder.parent).run(*shlex.split(example)).returncode in (0, 1)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda path: path.name
)
def test_the_manuals_commands_parse(program, tmp_path, page):
    # Their files are missing here, which is status 1; a word that the program does not know is status 2.
    blocks = "".join(re.findall(r"(?s)```\w*\n(.*?)```", page.read_text())).replace("\\\n", " ")
    for command in re.findall(r"(?m)(?:^|\$ |\| | {2})facespace ((?!demo)[a-z][^#|>\n]*)", blocks):
        result = program.within(tmp_path).run(*shlex.split(command))
        assert result.returncode in (0, 1), (command, result.stderr)


@every_quick_verb
def test_a_label_never_leads_out_of_the_output(facespace, tmp_path, verb):
    labels = np.repeat(["../x", "../../y", str(tmp_path / "z")], len(LIGHTS))
    pictures = (facespace.folder / "list.csv").read_text().split()
    for name in ("labels.txt", "more.txt"):
        (facespace.folder / name).write_text("\n".join(labels))
    (facespace.folder / "odd.csv").write_text("".join(map("{};{}\n".format, pictures, labels)))
    before = set(tmp_path.rglob("*"))
    facespace(*words_of(verb, {"people": "odd.csv"} | ({ONE: "odd.csv"} if verb == "appearance fit" else {})))
    for path in set(tmp_path.rglob("*")) - before:
        assert path.relative_to(facespace.folder).parts[0].startswith("out")


@pytest.mark.parametrize("verb", [verb for verb in COMMANDS if outputs_of(verb) and verb != "demo"])
def test_no_output_overwrites_an_input(facespace, verb):
    folder = facespace.folder
    before = contents(folder)
    victims = [ONE if word.startswith("people") else word for word in inputs_of(verb, folder)]
    for output in outputs_of(verb):
        written = Path(output)
        if not written.suffix:
            facespace(*words_of(verb))
            written = min(path for path in (folder / output).rglob("*") if path.is_file()).relative_to(folder)
        for victim in set(victims):
            facespace.refuses(*words_of(verb, {output: f"./{victim}"}))
            for link in (os.symlink, os.link):
                clear_outputs(folder)
                (folder / written).parent.mkdir(parents=True, exist_ok=True)
                link(folder / victim, folder / written)
                assert "overwritten" in facespace.refuses(*words_of(verb))
        clear_outputs(folder)
        for shared in ["people", "people/p0"] if written != Path(output) else []:
            assert_orderly(facespace.run(*words_of(verb, {output: shared})))
            assert before.items() <= contents(folder).items()
            for path in contents(folder).keys() - before.keys():
                path.unlink()
    assert before.items() <= contents(folder).items()


@every_verb
def test_a_loop_of_links_is_refused_by_name(facespace, verb):
    for word in inputs_of(verb, facespace.folder) + outputs_of(verb):
        loop = facespace.folder / f"loop{Path(word).suffix}"
        loop.symlink_to(loop.name)
        result = facespace.run(*words_of(verb, {word: loop.name}))
        assert_orderly(result)
        assert result.returncode != 0 and loop.name in result.stderr, (word, result)
        loop.unlink()


@every_quick_verb
@pytest.mark.parametrize("sink", ["closed pipe", "full disk"])
def test_lost_output_is_a_failure_but_the_files_are_written(facespace, verb, sink):
    if sink == "closed pipe":
        reader, writer = os.pipe()
        os.close(reader)
    else:
        writer = os.open("/dev/full", os.O_WRONLY)
    command = [facespace.path, *words_of(verb), "--json"]
    result = subprocess.run(command, cwd=facespace.folder, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    complaints = [line for line in result.stderr.splitlines() if line.startswith("facespace:")]
    full = ["facespace: standard output: cannot be written (No space left on device)"]
    assert (result.returncode, complaints) == ((-signal.SIGPIPE, []) if sink == "closed pipe" else (1, full))
    assert all((facespace.folder / output).exists() for output in outputs_of(verb))


def catches_ctrl_c(process):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(caught[1], 16) >> (signal.SIGINT - 1) & 1


@every_verb
def test_ctrl_c_ends_it_and_leaves_every_file_whole(facespace, verb):
    before = contents(facespace.folder)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([facespace.path, *words_of(verb)], cwd=facespace.folder, **streams) as process:
        while process.poll() is None and not catches_ctrl_c(process):
            os.sched_yield()
        process.send_signal(signal.SIGINT)
        message = process.communicate(timeout=60)[1]
    # Quick work may be done before it looks.
    assert (process.returncode, message[-12:]) == (130, "interrupted\n") or (
        process.returncode == 0 and verb not in SLOW
    )
    assert contents(facespace.folder) == before
    facespace("info", "edited.fsp")
