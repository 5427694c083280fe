"""Each layer of the library uses only the layers above it."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/facespace"
ARCHITECTURE = Path(__file__).parents[1] / "docs/architecture.md"


def rows_in_the_docs():
    """Each layer's row in the table of layers."""
    cells = re.findall(r"^\| (`[a-z`, ]+`) \|", ARCHITECTURE.read_text().split("## Layers")[1].split("\n## ")[0], re.M)
    return {layer: row for row, cell in enumerate(cells) for layer in re.findall(r"\w+", cell)}


def test_includes_point_upwards():
    row = rows_in_the_docs()
    assert set(row) == {folder.name for folder in SOURCE.iterdir()} - {"testing"}
    wrong = [
        f"{path.relative_to(SOURCE)} uses {used}"
        for layer in row
        for path in (SOURCE / layer).rglob("*.?pp")
        if not path.name.endswith(("_test.cpp", "testing.hpp"))
        for used in re.findall(r'#include "facespace/(\w+)/', path.read_text())
        if used != layer and row.get(used, len(row)) >= row[layer]
    ]
    assert not wrong
