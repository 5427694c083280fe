"""menpofit's half of appearance.py, which runs it in an environment of its own: TASK.json in, JSON out."""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path

import menpo.io
from menpo.shape import PointCloud
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter


def main() -> None:
    task = json.loads(Path(sys.argv[1]).read_text())
    began = time.perf_counter()
    pictures = [menpo.io.import_image(path) for path in task["train"]]
    model = HolisticAAM(pictures, diagonal=150, max_shape_components=20, max_appearance_components=150)
    fitter = LucasKanadeAAMFitter(model, n_shape=[5, 20], n_appearance=[30, 150])
    trained = time.perf_counter()
    shapes = []
    for path, start in task["test"].items():
        # menpo's points are (y, x).
        found = fitter.fit_from_shape(menpo.io.import_image(path), PointCloud([point[::-1] for point in start]))
        shapes.append(found.final_shape.points[:, ::-1].tolist())
    print(json.dumps({"train": trained - began, "fit": time.perf_counter() - trained, "shapes": shapes}))


if __name__ == "__main__":
    main()
