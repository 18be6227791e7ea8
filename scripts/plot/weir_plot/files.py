"""Reading saved files as people pass them on, and writing without losing earlier ones."""

import codecs
import contextlib
import gzip
import io
import json
import os
import pathlib
import shutil
import zlib
from typing import Any

from .text import Failure, excerpt, printable

MOST_BYTES = 64 << 20
STANDARD_INPUT, STANDARD_OUTPUT = 0, 1


def read_text(path: str) -> str:
    """The text of a file or of standard input, after gzip and without byte-order marks."""
    try:
        with open(STANDARD_INPUT if path == "-" else path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MOST_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Failure(f"damaged gzip data: {error}") from None
    except OSError as error:
        raise Failure(f"cannot be read: {error.strerror}") from None
    return text_of(data)


def text_of(data: bytes) -> str:
    """Bytes that are not UTF-8, as in a name that Windows saved, are kept as they are."""
    if len(data) > MOST_BYTES:
        raise Failure(f"is larger than the limit of {MOST_BYTES >> 20} MiB")
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16") if marked else data.decode("utf-8", "surrogateescape")
    except UnicodeDecodeError as error:
        raise Failure(f"offset {error.start}: damaged UTF-16") from None
    if "\0" in text:
        raise Failure("has a NUL byte, as a workbook does, or UTF-16 without its byte-order mark: "
                      "save it as CSV in UTF-8")
    # There are more marks where files were joined, and all through Gnumeric's UTF-16.
    return text.replace("\ufeff", "")


def parse_json(text: str, newest: int = 1) -> dict[str, Any]:
    """A JSON object of a version from 1 to `newest`."""
    try:
        document = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        raise Failure(f"line {error.lineno}, column {error.colno}: damaged or truncated JSON: "
                      f"{error.msg}") from None
    if not isinstance(document, dict):
        raise Failure("is not a JSON object with a format_version")
    check_version(document.get("format_version"), newest)
    return document


def check_version(version: object, newest: int) -> None:
    if version is None:
        raise Failure("has no format_version, so it is cut short or weir did not save it")
    if not isinstance(version, float):
        raise Failure(f"format_version is {excerpt(version)}, not a plain number")
    if version > newest:
        raise Failure(f"has format_version {version:g}, but this weir reads up to "
                      f"{newest}: use a newer weir")
    if version not in range(1, newest + 1):
        raise Failure(f"has the unknown format_version {excerpt(version)}")


def facts_of(document: dict[str, Any]) -> dict[str, str]:
    """The machine and the build, under names such as "machine.processor"."""
    facts = {}
    for part in ("machine", "build"):
        members = document.get(part, {})
        if not isinstance(members, dict):
            raise Failure(f"{part} is not an object")
        for name, value in members.items():
            if value is not None:
                facts[f"{part}.{name}"] = f"{value:g}" if isinstance(value, float) else str(value)
    return facts


def replace_files(contents: dict[pathlib.Path, bytes]) -> None:
    """Replaces no file until all are safely written."""
    drafts: dict[pathlib.Path, pathlib.Path] = {}
    try:
        for path, content in contents.items():
            target = pathlib.Path(os.path.realpath(path))
            if target.exists() and not target.is_file():
                path.write_bytes(content)  # a device or a FIFO is not to be replaced
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{target.name}.{os.getpid()}")
            with open(drafts[target], "wb") as file:
                if target.exists():
                    shutil.copymode(target, drafts[target])
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def print_lines(lines: list[str]) -> None:
    """Past Python's buffer, whose last flush would fail again and change the exit status."""
    data = "".join(printable(line) + "\n" for line in lines).encode()
    try:
        while data:
            data = data[os.write(STANDARD_OUTPUT, data):]
    except BrokenPipeError:
        pass
    except OSError as error:
        raise Failure(f"cannot write to standard output: {error.strerror}") from None
