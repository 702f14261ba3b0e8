"""How this package compiles functions with Numba."""

import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

__all__ = ["compiled", "helper", "inlined"]

Function = TypeVar("Function", bound=Callable[..., Any])

_logger = logging.getLogger(__name__)
# No 'parallel=True': one of Numba's threading layers breaks in forked workers, the
# other when called from several threads. Callers run 'nogil' code in their own threads.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, numba.njit(**_INTERNAL)(function))


def inlined(function: Function) -> Function:
    """Like `helper`, for functions whose values must stay in registers."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL)(function))


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk where possible."""
    # Numba misses changes in a callee's file, but keys its cache on this name
    function.__qualname__ += "_" + _source_digest()
    try:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
        dispatcher._cache = _QuickCache(function)
        return cast(Function, dispatcher)
    except RuntimeError:
        # Neither the package's folder nor the user's cache folder is writable
        return cast(Function, numba.njit(**_OPTIONS)(function))


class _QuickCache(caching.FunctionCache):
    """Loads cached code without first importing the whole compiler, which takes 0.25 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        return super().load_overload(signature, _RuntimeOnly(context))


class _RuntimeOnly:
    """Numba's context, with a refresh that sets up only what finished code needs."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


@functools.cache
def _source_digest() -> str:
    """Digest of the files that hold compiled functions for use in other files."""
    folder = Path(__file__).parent / "similarity"
    source = b"".join((folder / name).read_bytes() for name in ("lanes.py", "fit.py"))
    return hashlib.sha256(source).hexdigest()[:8]


class _CompilationNotice(event.Listener):
    """Explains the pause of a first run. Cached code raises no such event."""

    announced = False

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(__package__) and not self.announced:
            self.announced = True
            _logger.info("Compiling for this processor; this takes a few seconds, once")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
