"""Finds liblevelbrush's typelib: in the wheel, a checkout's build folder, this prefix, or the system."""

import ctypes
import os
import sysconfig
from pathlib import Path

import gi

gi.require_version("GIRepository", "2.0")
from gi.repository import GIRepository  # noqa: E402


def _folders() -> list[tuple[Path, Path]]:
    """The folders of the typelib and of the library, for each place where they may be."""
    here = Path(__file__).resolve()
    built = Path(os.environ.get("LEVELBRUSH_BUILD", here.parents[2] / "build")) / "engine"
    libraries = [
        parent.parent / name
        for parent in here.parents
        if parent.name.startswith("lib")
        for name in (f"lib/{sysconfig.get_config_var('MULTIARCH')}", "lib64", "lib")
    ]
    wheel = here.parents[1] / ".levelbrush.mesonpy.libs"
    installed = [(folder / "girepository-1.0", folder) for folder in (wheel, *libraries)]
    return [installed[0], (built, built), *installed[1:]]


for _typelibs, _libraries in _folders():
    if (_typelibs / "Levelbrush-1.0.typelib").exists():
        GIRepository.Repository.prepend_search_path(str(_typelibs))
        # The typelib asks for it by a link's name, and a wheel has no links. Once loaded, it answers to that.
        ctypes.CDLL(str(min(path for path in _libraries.glob("liblevelbrush.so.1*") if path.is_file())))
        break

gi.require_version("Levelbrush", "1.0")
from gi.repository import GLib, Levelbrush  # noqa: E402

__all__ = ["GLib", "Levelbrush"]
