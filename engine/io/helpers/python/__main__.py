"""The reader helper for formats that only Python libraries read: FORMAT PATH [SERIES].

It writes messages to descriptor 3, each a JSON object after its length in four bytes, the lowest
first. The first lists the file's series. With SERIES, counted from 1, each plane of that one follows,
after an empty message, in the order [time point][z][channel]. A message with a "failure" ends it all.

Without arguments it only loads every library, to show that they are installed.
"""

import importlib
import json
import os
import re
import resource
import sys
from contextlib import ExitStack
from itertools import islice
from typing import BinaryIO

import electron
import light
import ome_zarr
from series import UnsupportedError

REPLY_FD = 3
MAX_SERIES = 100_000
LIBRARIES = ["pylibCZIrw.czi", "nd2", "liffile", "rsciio.digitalmicrograph", "mrcfile", "zarr"]
OPENERS = {
    "CZI": light.open_czi,
    "ND2": light.open_nd2,
    "LIF": light.open_lif,
    "DM3": electron.open_dm,
    "DM4": electron.open_dm,
    "MRC": electron.open_mrc,
    "OME-Zarr": ome_zarr.open_zarr,
}


def send(replies: BinaryIO, message: dict[str, object]) -> None:
    text = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    replies.write(len(text).to_bytes(4, "little") + text)
    replies.flush()


def serve(replies: BinaryIO, stack: ExitStack, kind: str, path: str, number: str = "0") -> None:
    found = list(islice((part for image in OPENERS[kind](path, stack) for part in image.split()), MAX_SERIES))
    send(replies, {"series": [series.describe() for series in found]})
    if number.isdecimal() and 1 <= int(number) <= len(found):
        for plane in found[int(number) - 1].planes():
            send(replies, {})
            replies.write(plane.data)


def classify(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, ImportError):
        return "installation"
    lacks_codec = re.search(
        "codec not available|unknown codec", f"{type(error).__name__} {error}", re.IGNORECASE
    )
    return (
        "unsupported"
        if lacks_codec or isinstance(error, UnsupportedError | NotImplementedError)
        else "damaged"
    )


def main(arguments: list[str]) -> None:
    if not arguments:
        for name in LIBRARIES:
            importlib.import_module(name)
        return

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with os.fdopen(REPLY_FD, "wb") as replies, ExitStack() as stack:
        try:
            serve(replies, stack, *arguments)
        except Exception as error:  # the libraries raise anything on a bad file
            send(replies, {"failure": classify(error), "detail": str(error)[:200]})
        replies.flush()


main(sys.argv[1:])
