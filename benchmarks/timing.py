"""Times contenders side by side and prints their ratios, and measures commands."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, NamedTuple

Work = Callable[[], object]


class Run(NamedTuple):
    printed: str
    seconds: float
    peak_bytes: int


def run_measured(command: Iterable[object], folder: Path | None = None, stdin: IO[bytes] | None = None) -> Run:
    """Runs a command that must succeed. GNU time gives its memory, since our own child would inherit our peak."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    result = subprocess.run(["time", "-f", "%M", *words], cwd=folder, stdin=stdin, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if result.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{result.stderr}")
    return Run(result.stdout, seconds, int(result.stderr.split()[-1]) * 1024)


def best_times(contenders: Mapping[str, Work], budget: float = 1.0, rounds: int = 3) -> dict[str, float]:
    """The shortest time of each contender, in seconds.

    They take turns, so that a noisy moment does not fall on one alone. Each gets about `budget` seconds, and at least
    one call; a contender that needs more than its budget for one call runs only once.
    """
    best = dict.fromkeys(contenders, float("inf"))
    for turn in range(rounds):
        for name, work in contenders.items():
            if turn > 0 and best[name] > budget:
                continue
            time.sleep(0.15)  # Lets the previous contender's idle threads stop spinning.
            deadline = time.perf_counter() + budget / rounds
            while True:
                start = time.perf_counter()
                work()
                end = time.perf_counter()
                best[name] = min(best[name], end - start)
                if end > deadline:
                    break
    return best


def duration(seconds: float) -> str:
    """Three digits and a fitting unit."""
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def print_header() -> None:
    print("| Task | facespace | Peer | Its time | Ratio |\n|---|---|---|---|---|", flush=True)


def print_row(task: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {task} | {duration(ours)} | {peer} | {duration(theirs)} | {theirs / ours:.1f}x |", flush=True)


def race(task: str, ours: Work, peers: Mapping[str, Work], budget: float = 1.0, items: int = 1) -> None:
    """Prints a row for each peer. With `items`, the times are for one of that many."""
    times = best_times({"": ours, **peers}, budget)
    for peer in peers:
        print_row(task, times[""] / items, peer, times[peer] / items)
