"""What earlier releases left, in tests/release-N."""

import csv
from collections import Counter

import pytest

from support.paths import ROOT

RELEASES = sorted((ROOT / "tests").glob("release-*"))


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def comparable(column, cell):
    """Release 1.0 let roundness exceed 1, and a resumed batch keeps the rows that it wrote."""
    return min(float(cell), 1) if column in ("circularity", "sphericity") else number_or_text(cell)


def assert_same_table(path, old_path):
    """New columns may follow the old ones."""
    (header, *rows), (old_header, *old_rows) = read_table(path), read_table(old_path)
    assert header[: len(old_header)] == old_header, old_path.name
    assert len(rows) == len(old_rows) > 0, old_path.name
    for row, old in zip(rows, old_rows, strict=True):
        found, wanted = (list(map(comparable, old_header, cells)) for cells in (row, old))
        assert found == pytest.approx(wanted, rel=1e-9), old_path.name


def pixels_by_label(path):
    header, *rows = read_table(path)
    counts = Counter()
    for row in rows:
        counts[row[header.index("label")]] += int(row[header.index("pixels")])
    return counts


def assert_projects_table(path, release, name):
    old_path = release / "study" / f"{name}.csv"
    if name in (release / "misread.txt").read_text().split():
        assert pixels_by_label(path) == pixels_by_label(old_path)
    else:
        assert_same_table(path, old_path)
