"""Drives the real window as a person does: with pointer and keys, on a display of its own."""

from .app import App
from .desktop import Desktop
from .waiting import wait_for

__all__ = ["App", "Desktop", "wait_for"]
