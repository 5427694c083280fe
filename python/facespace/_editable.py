"""A base for objects whose edits take turns."""

import os
import threading
from typing import Any


class Editable:
    """Holds the lock, which neither a pickle, a copy nor a forked child takes along."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    @property
    def _editing(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_locks"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _locks={})
