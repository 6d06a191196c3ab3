"""Fitted numbers as the text of a C initialiser."""

import textwrap

from .scene import Array


def row(values: Array, indent: int) -> list[str]:
    text = "{ " + ", ".join(f"{round(float(value), 3) + 0:g}" for value in values) + " },"
    return textwrap.wrap(text, 100, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2))
