"""The manual's pages agree with each other."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\((.*?)\)", (ROOT / "docs/README.md").read_text()))
    assert listed == {page.name for page in PAGES} - {"README.md"}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *PAGES], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readmes_errors_are_the_measured_ones():
    measured = re.findall(
        r"\| (\d+) \| (\d+) \| (\d+) \| (\d+) \| (\d+) \|", (ROOT / "docs/eigenfilters.md").read_text()
    )
    quoted = re.findall(r"of (\d+) \| (\d+) \| (\d+) \|", (ROOT / "README.md").read_text())
    assert quoted
    assert set(quoted) <= {(queries, ours, min(peers, key=int)) for queries, ours, *peers in measured}
