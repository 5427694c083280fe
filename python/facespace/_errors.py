"""Exceptions and warnings."""

import re
import sys
import warnings

# Notes on routine work, which are no cause for a warning.
_ROUTINE = ("Joined ", "Passed over ", "Resized ", "The file ", "These are whole photos")


class Error(Exception):
    """The base of every exception that facespace raises. The message names the culprit and the cure."""


class OptionError(Error, ValueError):
    """An option has a value that cannot be used."""


class DataError(Error, ValueError):
    """Pictures, vectors or labels cannot be used."""


class ModelError(Error, ValueError):
    """A model is damaged, of the wrong kind, too new, or cannot do what was asked."""


class NotFittedError(ModelError, AttributeError):
    """The model has not been trained yet."""


class FileError(Error, OSError):
    """The system refused to read or write a file."""


class FacespaceWarning(UserWarning):
    """The work was done, but not quite as asked."""


def in_python_terms(message: str) -> str:
    """Respell the command line's options in a message of the library's as keywords."""
    message = message.replace("`facespace info`", "info()").replace("with --encoding", "with TextFile(path, encoding)")
    return re.sub(
        r"\b(with|use|raise|give|or) --([a-z][a-z-]*)",
        lambda found: f"{found[1]} {found[2].replace('-', '_')}",
        message,
    )


def warn(message: str) -> None:
    """Warn, pointing at the first caller outside this package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, FacespaceWarning, stacklevel=level)


def relay_notes(notes: list[str]) -> list[str]:
    """The library's notes in Python's terms, after a warning for each that calls for one."""
    notes = [in_python_terms(note) for note in notes]
    for note in notes:
        if not note.startswith(_ROUTINE):
            warn(note)
    return notes
