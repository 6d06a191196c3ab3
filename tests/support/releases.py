"""What earlier releases left, in tests/release-N."""

import csv
import io
import json
import zipfile
from collections import Counter

import numpy as np
import pytest
from tifffile import imread

from support.paths import ROOT

RELEASES = sorted((ROOT / "tests").glob("release-*"))
TIME_STAMP = 10**9


def only(version):
    """For a test of what that release's folder alone holds."""
    folder = ROOT / "tests" / f"release-{version}"
    return pytest.mark.parametrize("release", [folder], ids=[folder.name], indirect=True)


def read_entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def assert_holds(found, old, where):
    """New keys may join the old ones, at any depth."""
    if isinstance(old, dict):
        assert old.keys() <= found.keys(), where
        for key, value in old.items():
            assert_holds(found[key], value, f"{where}/{key}")
    elif isinstance(old, list):
        assert len(found) == len(old), where
        for index, value in enumerate(old):
            assert_holds(found[index], value, f"{where}/{index}")
    else:
        assert found == pytest.approx(old, rel=1e-9), where


def assert_same_entries(found, old):
    for name, content in old.items():
        if name.endswith(".tif"):
            assert np.array_equal(imread(io.BytesIO(found[name])), imread(io.BytesIO(content))), name
        else:
            assert found[name] == content, name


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


def assert_same_export(path, old_path):
    if path.suffix == ".csv":
        assert_same_table(path, old_path)
    elif path.suffix == ".zip":
        assert_same_entries(read_entries(path), read_entries(old_path))
    else:
        assert_holds(json.loads(path.read_bytes()), json.loads(old_path.read_bytes()), old_path.name)


def pixels_by_label(path):
    header, *rows = read_table(path)
    counts = Counter()
    for row in rows:
        counts[row[header.index("label")]] += int(row[header.index("pixels")])
    return counts


def is_misread(release, name):
    listing = release / "misread.txt"
    return listing.exists() and name in listing.read_text().split()


def assert_projects_table(path, release, name):
    old_path = release / "study" / f"{name}.csv"
    if is_misread(release, name):
        assert pixels_by_label(path) == pixels_by_label(old_path)
    else:
        assert_same_table(path, old_path)
