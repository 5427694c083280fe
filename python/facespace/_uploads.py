"""A picture file's content, in the forms in which a web server or a database gives it."""

import base64
import binascii
import re
from typing import IO, Any

from ._errors import DataError

Upload = bytes | bytearray | memoryview | IO[bytes]

LONGEST_PATH = 4096
_DATA_URI = re.compile(r"data:[^,]{0,100};base64,")


def is_upload(value: object) -> bool:
    """Bytes are a path if they could be one. No picture file could: it has a zero byte or a line's end."""
    if isinstance(value, str):
        return _DATA_URI.match(value) is not None
    if isinstance(value, bytes):
        return not 0 < len(value) < LONGEST_PATH or b"\0" in value or b"\n" in value
    if isinstance(value, memoryview):
        return value.ndim == value.itemsize == 1
    return isinstance(value, bytearray) or callable(getattr(value, "read", None))


def content_of(upload: Any, source: str) -> bytes:
    """A file is read from its start if it can seek, and left where it was."""
    if isinstance(upload, str):
        try:
            return base64.b64decode(upload.partition(",")[2])
        except (binascii.Error, ValueError) as error:
            raise DataError(f"{source}: is a damaged data URI ({error})") from None
    if isinstance(upload, (bytes, bytearray, memoryview)):
        return bytes(upload)
    stream = getattr(upload, "file", upload)  # Where reading the upload itself would have to be awaited.
    try:
        position = stream.tell() if hasattr(stream, "seekable") and stream.seekable() else None
        if position is not None:
            stream.seek(0)
        content = stream.read()
        if position is not None:
            stream.seek(position)
    except UnicodeError:
        content = None
    except (OSError, ValueError) as error:
        raise DataError(f"{source}: cannot be read ({error})") from error
    if not isinstance(content, (bytes, bytearray)):
        raise DataError(f'{source}: does not give bytes; open the file with "rb"')
    return bytes(content)
