import fcntl

import pytest
from support import network


@pytest.fixture(scope="session")
def answers(tmp_path_factory):
    """A folder with what transformers makes of the cases, and with a small random model in small/."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen-") else base) / "network-answers"
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            network.run_reference("answer", network.default_folder(), folder)
            (folder / "complete").touch()
    return folder


@pytest.fixture
def small(answers):
    return answers / "small"
