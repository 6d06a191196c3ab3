"""`devices` says why a card is not used, and what to install."""

import json
import re
import subprocess

import pytest
from support.machines import AMD, GPU_ARCHS, HAS_CUDA, INTEL, NVIDIA, machine
from support.paths import BUILD

GPU, DEFAULT = 4, 1
needs_cuda = pytest.mark.skipif(not HAS_CUDA, reason="optional: this build has no CUDA")


@pytest.fixture
def devices(cli, tmp_path):
    """The ids of a machine's devices, and the advice."""

    def on(env=None, **parts):
        env = machine(tmp_path, **parts) | (env or {})
        done = cli("devices", "--json", env=env)
        advice = [line.partition(": ")[2] for line in done.stderr.splitlines() if "has no CUDA" not in line]
        assert all(line in cli("devices", env=env).stdout for line in advice)
        listed = json.loads(done.stdout)
        assert all(device.keys() == {"id", "name", "memory"} for device in listed)
        return [device["id"] for device in listed], "\n".join(advice)

    return on


@pytest.fixture(scope="module")
def toolkit():
    """Its version, as drivers count."""
    (nvcc,) = set(re.findall(r"COMMAND = (\S*nvcc) ", (BUILD / "build.ninja").read_text()))
    major, minor = re.search(r"release (\d+)\.(\d+)", subprocess.getoutput(f"{nvcc} --version")).groups()
    return 1000 * int(major) + 10 * int(minor)


def test_a_computer_without_a_card_needs_no_advice(devices):
    assert devices(loader=False) == (["cpu"], "")


@pytest.mark.parametrize("kind", [GPU, GPU | DEFAULT])
def test_a_card_that_works_comes_first(devices, kind):
    assert devices(cards=[AMD], opencl=f"AMD {kind} {AMD} 1.2") == (["opencl:0", "cpu"], "")


@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ({"cards": [INTEL], "loader": False}, "Intel card.*Install ocl-icd-libopencl1, mesa-opencl-icd"),
        ({"cards": [INTEL]}, "Intel card.*Install mesa-opencl-icd.*RUSTICL_ENABLE=iris"),
        ({"cards": [INTEL], "opencl": "rusticl"}, "Intel card: Mesa offers it only with RUSTICL_ENABLE=iris"),
        ({"cards": [AMD]}, "AMD card.*Install mesa-opencl-icd.*RUSTICL_ENABLE=radeonsi"),
        ({"cards": [AMD], "opencl": f"Clover {GPU} {AMD} 1.1"}, "AMD card.*RUSTICL_ENABLE=radeonsi"),
        ({"cards": [AMD], "opencl": "rusticl"}, "AMD card: Mesa offers it only with RUSTICL_ENABLE=radeonsi"),
        ({"cards": [AMD], "opencl": "rusticl", "env": {"RUSTICL_ENABLE": "radeonsi"}}, r"Mesa 23\.1\+\)\.$"),
    ],
)
def test_a_card_without_an_opencl_driver(devices, parts, wanted):
    found, advice = devices(**parts)
    assert found == ["cpu"] and re.search(wanted, advice) and "\n" not in advice


def test_an_nvidia_card_without_a_driver(devices):
    found, advice = devices(cards=[NVIDIA])
    assert found == ["cpu"] and "nvidia-opencl-icd" in advice
    assert ("its driver is missing" if HAS_CUDA else "Build again with nvcc") in advice


@needs_cuda
def test_a_driver_older_than_the_build(devices, toolkit, cli, tmp_path):
    major = toolkit // 1000
    parts = {"cards": [NVIDIA], "cuda": f"{major - 1}020 0 86", "opencl": f"NVIDIA {GPU} {NVIDIA} 1.2"}
    found, advice = devices(**parts)
    assert found == ["opencl:0", "cpu"] and "\n" not in advice
    assert f"up to CUDA {major - 1}.2, and this build needs CUDA {major}." in advice
    assert f"Install driver { {11: 520, 12: 525, 13: 580}[major] } or newer" in advice
    env = machine(tmp_path / "again", **parts)
    assert advice in cli("noise", "a.png", "--device", "cuda", env=env, status=1).stderr


@needs_cuda
@pytest.mark.parametrize("capability", [GPU_ARCHS[0], GPU_ARCHS[-1] + 1, 120])
def test_a_card_that_cuda_serves(devices, toolkit, capability):
    assert devices(cards=[NVIDIA, INTEL], cuda=f"{toolkit} 0 {capability}") == (["cuda:0", "cpu"], "")


@needs_cuda
def test_a_card_older_than_the_build(devices, toolkit):
    found, advice = devices(cards=[NVIDIA], cuda=f"{toolkit} 0 35")
    assert found == ["cpu"] and re.search("Mock <GeForce>.*-Dgpu_archs=35.*\n.*nvidia-opencl-icd", advice)


@needs_cuda
def test_a_driver_that_does_not_start(devices, toolkit):
    found, advice = devices(cards=[NVIDIA], cuda=f"{toolkit} 803 86")
    assert found == ["cpu"] and re.search("803: a mock's reason.*restart", advice)
