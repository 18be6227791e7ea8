"""How a NumPy type compares with the other end's."""

from __future__ import annotations

import zlib
from typing import Any, Iterator

import numpy
from numpy.typing import DTypeLike

LONGEST_NAME = 255


def shareable(what: str, dtype_like: DTypeLike | None) -> numpy.dtype[Any]:
    if dtype_like is None:  # which NumPy would take for float64
        raise TypeError(f"{what} is None, but must be a NumPy type, such as 'f8'")
    dtype = numpy.dtype(dtype_like)
    if dtype.hasobject:
        raise TypeError(f"{what} is {dtype}, whose objects would mean nothing to another process")
    if dtype.itemsize == 0:
        raise ValueError(f"{what} is {dtype}, which has a size of 0")
    return dtype


def fields(dtype: numpy.dtype[Any]) -> Iterator[tuple[str, numpy.dtype[Any], int]]:
    """The name, type and offset of each."""
    for name in dtype.names or ():
        assert dtype.fields is not None
        yield name, dtype.fields[name][0], dtype.fields[name][1]


def is_packed(dtype: numpy.dtype[Any]) -> bool:
    """Whether a structured type lacks padding that a compiler would put in."""
    return any(offset % c_alignment(field) or dtype.itemsize % c_alignment(field)
               for _, field, offset in fields(dtype.base))


def c_alignment(dtype: numpy.dtype[Any]) -> int:
    """That of the C type with this layout. NumPy's own is 1 for any struct without align=True."""
    if dtype.base.names is None:
        return dtype.base.alignment
    if is_packed(dtype.base):
        return 1
    return max((c_alignment(field) for _, field, _ in fields(dtype.base)), default=1)


def full_name(dtype: numpy.dtype[Any]) -> str:
    """The same for two types with the same layout and meaning, however they were written."""
    if dtype.shape:
        return f"{full_name(dtype.base)}{list(dtype.shape)}"
    if dtype.names is None:
        return str(dtype)
    return "{%s}" % ", ".join(f"{name}: {full_name(field)} at {offset}"
                              for name, field, offset in fields(dtype))


def describe(dtype: numpy.dtype[Any], alignment: int | None) -> tuple[int, int, str]:
    """The size, alignment and name that the other end must agree with."""
    name = full_name(dtype).encode("ascii", "backslashreplace")
    if len(name) > LONGEST_NAME:
        ending = b"... (CRC %08x)" % zlib.crc32(name)
        name = name[:LONGEST_NAME - len(ending)] + ending
    return dtype.itemsize, alignment or c_alignment(dtype), name.decode()
