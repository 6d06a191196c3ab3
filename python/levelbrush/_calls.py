"""How the engine's failures and warnings reach Python."""

import functools
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from ._engine import GLib, Levelbrush

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# From the warning, past job(), the function, and the wrapper of public().
_CALLERS_LEVEL = 5


class Error(ValueError):
    """The input makes no sense, or the work failed."""

    __module__ = "levelbrush"


class _WrongTypeError(Error, TypeError):
    pass


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Whatever is wrong with the arguments, the function raises Error."""

    @functools.wraps(function)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **options)
        except Error:
            raise
        except GLib.Error as error:
            raise Error(error.message) from None
        except TypeError as error:
            raise _WrongTypeError(f"{function.__name__}: {error}") from error
        except (ValueError, OverflowError) as error:
            raise Error(f"{function.__name__}: {error}") from error

    return checked


@contextmanager
def job(device: str = "cpu", network: bool | str = False) -> Iterator[Any]:
    """A job whose warnings become Python's at the end."""
    use = {True: "on", False: "off"}[network] if isinstance(network, bool) else network
    if use not in ("auto", "on", "off"):
        raise Error(f"network must be 'auto', 'on' or 'off', not {network!r}")
    running = Levelbrush.Job.new(None if device == "auto" else Levelbrush.Device.find(device))
    running.set_network_use(getattr(Levelbrush.NetworkUse, use.upper()))
    yield running
    for message in running.take_warnings():
        warnings.warn(message, RuntimeWarning, stacklevel=_CALLERS_LEVEL)


def operation(name: str, settings: Mapping[str, object]) -> Any:
    made = Levelbrush.Operation.new(name)
    for key, value in settings.items():
        made.set(
            key.rstrip("_"), ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        )
    return made


@public
def devices() -> list[str]:
    """The ids of the devices found, the fastest first."""
    return [device.get_id() for device in Levelbrush.Device.list()]
