"""A test that takes `release` runs for each folder tests/release-N, with its study in tmp_path."""

import os
import shutil

import pytest
from support.releases import RELEASES, TIME_STAMP


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    shutil.copytree(request.param / "study", tmp_path, dirs_exist_ok=True)
    # A batch knows its inputs by their times, which git does not keep.
    for path in tmp_path.rglob("*"):
        os.utime(path, (TIME_STAMP, TIME_STAMP))
    return request.param
