"""A test that takes `release` runs for each folder tests/release-N, with its study in tmp_path."""

import shutil

import pytest
from support.releases import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    shutil.copytree(request.param / "study", tmp_path, dirs_exist_ok=True)
    # Whether this computer has the network's weights must not matter.
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-weights"))
    return request.param
