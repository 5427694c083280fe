"""Prints the table of all jobs, worst gap first. Arguments are regular expressions that pick rows."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from datasets import program
from timing import duration, run_measured

from .jobs import JOBS, MENPOFIT, NO_PEER, Job
from .scenes import SCENES

SCALES = (1, 10)
ROUNDS = 7
BUDGET = 0.4  # Timed seconds for one contender, beyond which it is not started again.


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:.0f} MB"


class Row(NamedTuple):
    job: Job
    scale: int
    costs: list[Cost]  # The command line, C++, Python and the peer.
    ratio: float

    def __str__(self) -> str:
        *ours, theirs = self.costs
        cells = [self.job.title, f"{self.job.scene} x{self.scale}", *ours, self.job.peer.title, theirs]
        return f"| {' | '.join(map(str, cells))} | {self.ratio:.1f}x |"


def run(command: list[str], folder: Path, times_itself: bool) -> Cost:
    printed, whole, peak_bytes = run_measured(command, folder)
    return Cost(float(printed.split()[-1]) if times_itself else whole, peak_bytes / 1e6)


def commands(job: Job) -> list[list[str]]:
    call = [job.name, job.method] if job.method else [job.name]
    peer_python = os.environ["MENPO_PYTHON"] if job.peer == MENPOFIT else sys.executable
    return [
        [str(program()), *job.command.split()],
        [str(program().with_name("survey_in_cpp")), *call],
        [sys.executable, "-m", "survey.call", "in_python", *call],
        [peer_python, "-m", "survey.call", f"peers.{job.peer.module}", *call],
    ]


class Stage:
    """A scene's folder, and the jobs that have left their files there."""

    def __init__(self, folder: Path, scene: str, scale: int):
        self.folder, self.scene = folder, scene
        self.done: set[Job] = set()
        SCENES[scene].write(folder, scale)

    def cost(self, job: Job, contender: int) -> Cost:
        if "edited.fsp" in job.command:
            source = f"labelled-{job.method}.fsp" if job.name == "withdraw" else f"{job.method}.fsp"
            shutil.copy(self.folder / source, self.folder / "edited.fsp")
        os.sync()  # Else the next to save would wait for earlier writes.
        return run(commands(job)[contender], self.folder, times_itself=contender > 0)

    def costs(self, job: Job) -> list[Cost]:
        """The contenders take turns, so that a noisy moment does not fall on one alone."""
        for other in JOBS:
            if (other.scene, other.method) == (self.scene, job.method) and other.name in job.needs:
                if other not in self.done:
                    self.cost(other, 0)
                    self.cost(other, 3)
                self.done.add(other)
        self.done.add(job)
        runs: list[list[Cost]] = [[], [], [], []]
        for _ in range(ROUNDS):
            for contender, costs in enumerate(runs):
                if sum(cost.seconds for cost in costs) < BUDGET:
                    costs.append(self.cost(job, contender))
        return list(map(min, runs))


def print_table(rows: list[Row]) -> None:
    if not rows:
        return
    print("\n| Job | Input | Command line | C++ | Python | Peer | Its cost | Ratio |\n" + "|---" * 8 + "|")
    print(*sorted(rows, key=lambda row: row.ratio), sep="\n")


def is_picked(job: Job, scale: int) -> bool:
    if job.name == "train_other" or (job.peer == MENPOFIT and "MENPO_PYTHON" not in os.environ):
        return False
    return any(re.search(pattern, f"{job.title}, {job.scene} x{scale}") for pattern in sys.argv[1:] or [""])


def survey(scene: str, scale: int, start_up: float) -> Iterator[Row]:
    """A row's ratio is that of our slowest interface. Against the command line, the peer pays for `start_up`."""
    jobs = [job for job in JOBS if job.scene == scene and is_picked(job, scale)]
    if not jobs:
        return
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(Path(folder), scene, scale)
        for job in jobs:
            command_line, cpp, python, peer = costs = stage.costs(job)
            ratios = (peer.seconds + start_up) / command_line.seconds, peer.seconds / max(cpp, python).seconds
            row = Row(job, scale, costs, min(ratios))
            print(row, file=sys.stderr)
            yield row


def main() -> None:
    start_up = min(run([sys.executable, "-c", "import cv2"], Path.cwd(), False) for _ in range(5)).seconds
    rows = [row for scene in SCENES for scale in SCALES for row in survey(scene, scale, start_up)]
    if "MENPO_PYTHON" not in os.environ:
        print("The rows for menpofit are left out; set MENPO_PYTHON to a Python that has it.")
    print(f"Starting Python with OpenCV takes {duration(start_up)}.")
    print_table([row for row in rows if row.job.peer != NO_PEER])
    print_table([row for row in rows if row.job.peer == NO_PEER])


main()
