"""Streaming PCA against scikit-learn's IncrementalPCA, and how time and memory grow with the data.

Each run of facespace is a process of its own, so that its peak resident memory can be read. The files, about
5 GB with the scratch files, go to TMPDIR.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.decomposition import IncrementalPCA

from datasets import program, tall
from timing import duration, print_header, print_row, run_measured

ROWS, COMPONENTS, BUDGET = 200_000, 100, "1G"
PEER_ROWS = 4000
PEER_BATCHES = (200, 400, 1000)

FIT = f"""
import sys, time, numpy, facespace
pca = facespace.PCA({COMPONENTS})
start = time.perf_counter()
with facespace.memory_budget("{BUDGET}"):
    pca.fit(sys.argv[1])
print(time.perf_counter() - start)
numpy.save(sys.argv[2], pca.explained_variance_)
"""


def write_faces(folder: Path, rows: int) -> Path:
    """A .npy file of 64 x 64 faces, each with noise of its own, and a file of their labels."""
    faces, random = tall(5000), np.random.default_rng(2)
    path = folder / f"{rows}.npy"
    images = np.lib.format.open_memmap(path, "w+", np.uint8, (rows, 64, 64))
    for block in np.split(images, rows // len(faces.images)):
        block[:] = np.minimum(faces.images, 248) + random.integers(8, size=block.shape, dtype=np.uint8)
    images.flush()
    np.savetxt(path.with_suffix(".txt"), np.resize(faces.labels, rows), "%d")
    return path


def fit_pca(path: Path) -> tuple[float, int]:
    printed, _, peak = run_measured([sys.executable, "-c", FIT, path, path.with_name("eigenvalues.npy")])
    return float(printed), peak


def train(path: Path) -> tuple[float, int]:
    inputs = (path, "--labels", path.with_suffix(".txt"), "-o", path.with_suffix(".fsp"))
    options = ("--method", "eigenfaces", "--components", COMPONENTS, "--memory", BUDGET)
    return run_measured([program(), "train", *inputs, *options])[1:]


def time_peer(path: Path, rows: int, batch: int) -> float:
    """Seconds on the first rows, given as float32, which it is fastest on."""
    samples = np.load(path, mmap_mode="r").reshape(ROWS, -1)
    peer, start = IncrementalPCA(COMPONENTS), time.perf_counter()
    for first in range(0, rows, batch):
        peer.partial_fit(samples[first : first + batch].astype(np.float32))
    return time.perf_counter() - start


def exact_eigenvalues(path: Path) -> np.ndarray:
    samples = np.load(path, mmap_mode="r").reshape(ROWS, -1)
    mean = samples.mean(axis=0)
    blocks = (block - mean for block in np.split(samples, 40))
    return np.linalg.eigvalsh(sum(block.T @ block for block in blocks))[::-1][:COMPONENTS] / (ROWS - 1)


def race_peer(path: Path, full: bool) -> None:
    ours = min(fit_pca(path)[0] for _ in range(2))
    theirs, batch = min((time_peer(path, PEER_ROWS, batch), batch) for batch in PEER_BATCHES)
    theirs = time_peer(path, ROWS, batch) if full else theirs * ROWS / PEER_ROWS
    scaled = "" if full else f", scaled up from {PEER_ROWS / ROWS:.0%} of the rows"
    print_header()
    print_row(f"PCA of {ROWS:,} x 4096", ours, f"IncrementalPCA, batches of {batch}{scaled}", theirs)
    if full:
        error = np.abs(np.load(path.with_name("eigenvalues.npy")) / exact_eigenvalues(path) - 1).max()
        print(f"\nLargest relative difference from NumPy's eigenvalues: {error:.1g}")


def show_growth(paths: list[Path]) -> None:
    print("\n| Task | Rows | Time | Peak memory |\n|---|---|---|---|")
    for task, run in (("PCA.fit", fit_pca), ("facespace train", train)):
        for path in paths:
            seconds, peak = run(path)
            print(f"| {task} | {int(path.stem):,} | {duration(seconds)} | {peak / 2**20:.0f} MiB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="give the peer all rows, and check against NumPy")
    full = parser.parse_args().full
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_faces(Path(folder), rows) for rows in (ROWS // 10, ROWS)]
        race_peer(paths[-1], full)
        show_growth(paths)


if __name__ == "__main__":
    main()
