"""Reading a file, and writing one whole or not at all."""

import io
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from symdp.errors import LimitError, ReadError, SymdpError
from symdp.formats.registry import BY_ENDING

MAX_FILE_BYTES = 50_000_000

_NOT_TEXT = "this is not UTF-8 text: save the file with the encoding UTF-8"
_outputs = ContextVar[Sequence[Path]]("outputs", default=())


def expanded(path: str | os.PathLike[str]) -> Path:
    """Return the path with ~ as the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """Return the file and the sheet of book.xlsx#sheet. Any other path has no sheet."""
    found = re.fullmatch(r"(.*\.xlsx)#(.+)", path.name, re.IGNORECASE)
    return (path.with_name(found[1]), found[2]) if found else (path, None)


def ending_of(path: Path) -> str:
    return split_sheet(path)[0].suffix.lower()


def as_path(text: str) -> Path | None:
    """Return the file that an argument names, or None if it spells its content out."""
    path = expanded(text)
    is_file = os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a long name)
    return path if is_file or ending_of(path) in BY_ENDING else None


@contextmanager
def reserved(outputs: Sequence[Path]) -> Iterator[None]:
    """Refuse to read the files that a command is going to write, so that it stops before an input is lost."""
    if len({os.path.realpath(expanded(path)) for path in outputs}) < len(outputs):
        raise SymdpError(f"{outputs[0]} is named for two outputs, so one would overwrite the other")
    token = _outputs.set(outputs)
    try:
        yield
    finally:
        _outputs.reset(token)


def read_bytes(path: Path) -> bytes:
    """Return a file's content. Every input comes through here."""
    try:
        for output in _outputs.get():
            if os.path.isfile(expanded(output)) and path.samefile(expanded(output)):  # noqa: PTH113
                raise SymdpError(f"writing {output} would overwrite the input {path}; name another file")
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise ReadError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > MAX_FILE_BYTES:
        raise LimitError(f"{path}: the file is past the limit of {MAX_FILE_BYTES:,} bytes")
    return content


def read_text(path: Path) -> str:
    """Return the text of a UTF-8 file, with every line ending as a newline."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ReadError(f"{path}, line {line}: {_NOT_TEXT}") from None
    if "\0" in text:
        raise ReadError(f"{path}: {_NOT_TEXT}")
    return text


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write bytes, or text as UTF-8. If that fails, whatever was at the path is left as it was."""
    try:
        _write(expanded(path), content.encode() if isinstance(content, str) else content)
    except UnicodeEncodeError:
        raise SymdpError(f"cannot write {path}: a label is not valid Unicode") from None
    except FileNotFoundError:
        raise SymdpError(f"cannot write {path}: its folder does not exist") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise SymdpError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None


def _write(path: Path, content: bytes) -> None:
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        # A rename would replace a pipe, a device or a read-only file, so let the system take or refuse the write
        path.write_bytes(content)
        return
    target = path.resolve()
    draft = target.with_name(f".symdp-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
