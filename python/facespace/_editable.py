"""A base for objects whose edits take turns."""

import threading
from typing import Any


class Editable:
    """Holds the lock, which a pickle or a copy does not take along."""

    def __init__(self) -> None:
        self._editing = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_editing"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _editing=threading.Lock())
