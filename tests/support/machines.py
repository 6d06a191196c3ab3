"""Other people's computers, made of mock drivers and a folder that stands in for the PCI bus."""

import re

from support.paths import BUILD

NVIDIA, AMD, INTEL = 0x10DE, 0x1002, 0x8086
CONFIG = (BUILD / "config.h").read_text()
HAS_CUDA = "LB_HAVE_CUDA 1" in CONFIG
GPU_ARCHS = [int(arch) for arch in re.search(r"LB_GPU_ARCHS (.*)", CONFIG)[1].split(",")]


def machine(folder, cards=(), cuda=None, opencl=None, loader=True):
    """Its environment. `cuda` and `opencl` are described in machines/mock-drivers.c."""
    # Every Intel computer has Intel parts that are not graphics cards.
    for slot, (vendor, kind) in enumerate([(INTEL, 0x060000), *((card, 0x030000) for card in cards)]):
        (folder / f"pci/{slot}").mkdir(parents=True)
        (folder / f"pci/{slot}/vendor").write_text(f"{vendor:#06x}\n")
        (folder / f"pci/{slot}/class").write_text(f"{kind:#08x}\n")
    (folder / "libcuda.so.1").symlink_to(BUILD / "tests/machines/libmock-drivers.so")
    return {
        "LEVELBRUSH_PCI_DEVICES": str(folder / "pci"),
        "LD_LIBRARY_PATH": str(folder),
        "LEVELBRUSH_OPENCL": str(folder / ("libcuda.so.1" if loader else "missing.so")),
        "RUSTICL_ENABLE": "",
        "MOCK_CUDA": cuda or "",
    } | ({"MOCK_OPENCL": opencl} if opencl else {})
