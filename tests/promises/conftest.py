"""A test that takes `release` runs for each folder tests/release-N, with its study in tmp_path."""

import shutil

import pytest
from support.releases import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    shutil.copytree(request.param / "study", tmp_path, dirs_exist_ok=True)
    return request.param
