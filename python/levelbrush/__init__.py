"""Levelbrush's engine on NumPy arrays and image files.

Arrays are [y, x], [y, x, channel], [z, y, x] or [z, y, x, channel]; a film has time before those. Every
function releases the interpreter lock while it works, and may be called from several threads at once.
"""

from ._calls import Error, devices
from ._engine import GLib, Levelbrush  # noqa: F401
from ._filters import classify, mean, noise
from ._image import Image
from ._image import open as open
from ._segmentation import Outline, find, measure, outlines, save, segment, track

# `open` is left out, lest `from levelbrush import *` hide Python's own.
__all__ = [
    "Error",
    "Image",
    "Outline",
    "classify",
    "devices",
    "find",
    "mean",
    "measure",
    "noise",
    "outlines",
    "save",
    "segment",
    "track",
]
