import os
from pathlib import Path

import pytest
from support import files


@pytest.fixture(scope="session")
def readers_installation():
    """Really installs the optional readers, once, where later runs find them."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = os.environ.get("LEVELBRUSH_TEST_READERS_DIR") or str(cache / "levelbrush-tests" / "readers")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEVELBRUSH_READERS_DIR", folder)
        return folder, files.install_readers()


@pytest.fixture
def python_readers(readers_installation, monkeypatch):
    """Their interpreter, which can write test files too."""
    folder, python = readers_installation
    monkeypatch.setenv("LEVELBRUSH_READERS_DIR", folder)
    return python
