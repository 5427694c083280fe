"""Editing a model where it is stored."""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING

from . import _core, _labels
from ._errors import relay_notes
from ._input import Images, Labels, Path, gather_labelled
from ._labels import Label
from ._options import EditOptions, takes, texts_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ModelFile:
    """A saved model that several threads or processes may edit and load at once.

    Each edit is one transaction, so none is lost, as one can be between `load` and `save`.
    """

    def __init__(self, path: Path, *, bgr: bool = False) -> None:
        self.path = path
        self.bgr = bgr

    @takes(_core.edit_options())
    def add(
        self,
        images: Images,
        labels: Labels | None = None,
        *,
        label_from: str | None = None,
        **options: Unpack[EditOptions],
    ) -> int:
        """As `Recognizer.add`. Returns how many were new. With `keep_basis` a few are just appended."""
        layout, kind = _core.gallery_form_of(self.path)
        # The other images' sources are unknown here, and each needs its own.
        name = f"added-{secrets.token_hex(4)}"
        found = gather_labelled(images, labels, label_from, self.bgr, layout, name, kind)
        count, notes = _core.add_to_file(self.path, found, texts_of(options))
        relay_notes(notes)
        return count

    def remove(self, *names: Label | Path, keep_basis: bool = False) -> None:
        """As `Recognizer.remove`."""
        _, kind = _core.gallery_form_of(self.path)
        texts = [_labels.text_of_name(name, kind) for name in names]
        relay_notes(_core.remove_from_file(self.path, texts, texts_of({"keep_basis": keep_basis})).notes())

    def rename(self, old: Label, new: Label, *, keep_basis: bool = False) -> None:
        """As `Recognizer.rename`."""
        _, kind = _core.gallery_form_of(self.path)
        (text,), _ = _labels.texts_of([new], kind)
        options = texts_of({"keep_basis": keep_basis})
        relay_notes(_core.rename_in_file(self.path, _labels.text_of(old, kind), text, options).notes())

    def withdraw(self) -> None:
        """As `Recognizer.withdraw`."""
        relay_notes(_core.withdraw_from_file(self.path).notes())
