"""The one place that knows how biotite's applications differ between 1.6 and 2.0."""

from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import biotite.application
import numpy as np
from biotite.application import dssp
from biotite.application.localapp import LocalApp
from biotite.structure import AtomArray

__all__ = ["App", "Future", "dssp_letters"]

Value = TypeVar("Value")

_HAS_FUTURES = hasattr(biotite.application, "Future")

if TYPE_CHECKING:
    from biotite.application import Future
    from biotite.application import LocalApp as App
elif _HAS_FUTURES:
    App, Future = LocalApp, biotite.application.Future
else:

    class App(LocalApp):
        def run(self) -> None:
            # The inherited start() would run the program without arguments
            raise TypeError(
                "Call a method such as search(), and result() on its future"
            )

    class Future(Generic[Value]):
        """The part of biotite 2.0's future that callers need."""

        def __init__(self) -> None:
            self._outcome: tuple[Any, Exception | None] | None = None
            self._cancelled = False

        def cancel(self) -> bool:
            if not self.done():
                self._cancelled = True
                self._cleanup()
            return self._cancelled

        def cancelled(self) -> bool:
            return self._cancelled

        def running(self) -> bool:
            return not self.done()

        def done(self) -> bool:
            return self._cancelled or self._poll()

        def exception(self, timeout: float | None = None) -> Exception | None:
            if self._cancelled:
                raise CancelledError("The run was cancelled")
            if self._outcome is None:
                self._wait(timeout)
                try:
                    self._outcome = self._evaluate(), None
                except Exception as error:
                    self._outcome = None, error
                finally:
                    self._cleanup()
            return self._outcome[1]

        def result(self, timeout: float | None = None) -> Value:
            if error := self.exception(timeout):
                raise error
            return self._outcome[0]


def dssp_letters(atoms: AtomArray) -> str:
    """One DSSP letter per residue, from biotite's wrapper of mkdssp."""
    module: Any = dssp
    if _HAS_FUTURES:
        letters = module.DsspElement.to_symbols(module.DsspApp().run(atoms).result())
    else:
        letters = module.DsspApp.annotate_sse(atoms)
    return "".join(np.where(np.isin(letters, list("HEGBITS")), letters, "C"))
