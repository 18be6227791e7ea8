"""Turns what the user sends into items of the channel's type, and refuses to change any value."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping
from typing import Any

import numpy
from numpy.typing import NDArray

from ._dtypes import fields

NUMBERS = "biufc"
INTEGER = (int, numpy.integer, numpy.bool_)
FLOAT = (float, numpy.floating)


def converted(values: Any, dtype: numpy.dtype[Any]) -> NDArray[Any]:
    """A contiguous array of whole items. Raises TypeError or ValueError."""
    base = dtype.base
    if isinstance(values, (bytes, bytearray)) and base == numpy.uint8:
        values = numpy.frombuffer(values, base)
    refuse_mask(values)
    if isinstance(values, (numpy.ndarray, numpy.void)):
        array = cast_array(numpy.asarray(values), base)
    elif hasattr(values, "__array__") and not isinstance(values, numpy.generic):
        array = from_array_like(numpy.asarray(values), base)
    else:
        array = from_python(values, base)
    if dtype.shape and array.size and array.shape[-len(dtype.shape):] != dtype.shape:
        raise ValueError(f"the values have the shape {array.shape}, but an item has {dtype.shape}")
    return array


def refuse_mask(values: object) -> None:
    if isinstance(values, numpy.ma.MaskedArray):
        raise TypeError("a mask cannot be sent: send the array's filled() or compressed()")


def misfit(value: Any, dtype: numpy.dtype[Any]) -> ValueError:
    rounds = isinstance(value, (*INTEGER, *FLOAT, complex)) and dtype.kind in "fc"
    advice = f"; to round it, send numpy.asarray(values, '{dtype}')" if rounds else ""
    return ValueError(f"{value!r} does not fit the channel's {dtype}{advice}")


# Arrays.

def cast_array(array: NDArray[Any], dtype: numpy.dtype[Any]) -> NDArray[Any]:
    if array.dtype == dtype:
        return numpy.ascontiguousarray(array)
    if not widens(array.dtype, dtype):
        raise TypeError(f"the array's dtype is {array.dtype}, but the channel's is {dtype}")
    return cast_exactly(array, dtype)


def from_array_like(array: NDArray[Any], dtype: numpy.dtype[Any]) -> NDArray[Any]:
    """The owner of a pandas column did not choose its type, so only its values count."""
    if array.dtype == object:
        return from_python(array.tolist(), dtype)
    kinds = {array.dtype.kind, dtype.kind}
    if array.dtype != dtype and (kinds <= set("biuf") or kinds in ({"m"}, {"M"})):
        return cast_exactly(array, dtype)
    return cast_array(array, dtype)


def widens(given: numpy.dtype[Any], dtype: numpy.dtype[Any]) -> bool:
    # NumPy would pair fields by their order, and turn numbers into text or into durations.
    if given.names != dtype.names or given.shape != dtype.shape:
        return False
    if dtype.shape:
        return widens(given.base, dtype.base)
    if dtype.names is not None:
        return all(widens(given[name], field) for name, field, _ in fields(dtype))
    if dtype.kind == "V":
        return given == dtype
    is_alike = given.kind in NUMBERS if dtype.kind in NUMBERS else given.kind == dtype.kind
    return is_alike and numpy.can_cast(given, dtype, "safe")


def cast_exactly(array: NDArray[Any], dtype: numpy.dtype[Any]) -> NDArray[Any]:
    result = numpy.empty(array.shape, dtype)
    with numpy.errstate(all="ignore"):
        result[...] = array
        check_same(array, result)
    return result


def check_same(given: NDArray[Any], result: NDArray[Any]) -> None:
    for name, _, _ in fields(result.dtype):
        check_same(given[name], result[name])
    if given.dtype == result.dtype or given.size == 0:
        return
    if result.dtype.kind in "mM":
        # A time that overflows a finer unit, or is cut by a coarser one, does not come back.
        back = result.astype(given.dtype)
        changed = back.astype("i8") != given.astype("i8")
        if numpy.datetime_data(result.dtype)[0] == "generic":
            changed |= numpy.datetime_data(given.dtype)[0] != "generic"
    elif result.dtype.kind in NUMBERS and not holds_all(result.dtype, given):
        # A long double holds every 64-bit integer, on x86-64 and on AArch64.
        changed = (given.astype("g") != result.real.astype("g")) & (
            (given == given) | (result == result))
    else:
        return
    if changed.any():
        raise misfit(given[changed][0], result.dtype)


def holds_all(dtype: numpy.dtype[Any], numbers: NDArray[Any]) -> bool:
    """A quick test that none of the numbers can change."""
    if numbers.dtype.kind in "fc":
        return numpy.can_cast(numbers.dtype, dtype, "safe")
    least, most = integer_range(dtype)
    return least <= int(numbers.min()) and int(numbers.max()) <= most


def integer_range(dtype: numpy.dtype[Any]) -> tuple[int, int]:
    """The type holds every integer from the first to the second."""
    if dtype.kind in "fc":
        most = 2 << numpy.finfo(dtype.char).nmant
        return -most, most
    values = 2 if dtype.kind == "b" else 1 << 8 * dtype.itemsize
    return (-values // 2, values // 2 - 1) if dtype.kind in "imM" else (0, values - 1)


# Python values.

def from_python(values: Any, dtype: numpy.dtype[Any]) -> NDArray[Any]:
    with numpy.errstate(all="ignore"):
        return numpy.array(checked(values, dtype), dtype, order="C", ndmin=1)


def checked(values: Any, dtype: numpy.dtype[Any]) -> Any:
    """The same values, in lists and records, in a form that NumPy converts without a change."""
    if type(values) in (int, float) and dtype.names is None:  # most are, so spare them the rest
        return checked_value(values, dtype)
    refuse_mask(values)
    if isinstance(values, numpy.ndarray) and values.ndim == 0:
        values = values[()]
    if dtype.names is not None and isinstance(values, (tuple, numpy.void)):
        return checked_record(values, dtype)
    if hasattr(values, "__len__") and hasattr(values, "__getitem__") and not isinstance(
            values, (str, bytes, Mapping, numpy.generic)):
        is_array_like = hasattr(values, "__array__")
        return [checked(each, dtype)
                for each in (numpy.asarray(values) if is_array_like else values)]
    if dtype.names is not None:  # NumPy would copy a lone number into every field
        raise TypeError(f"an item of the channel's dtype, {dtype}, is given as a tuple")
    return checked_value(values, dtype)


def checked_record(record: Any, dtype: numpy.dtype[Any]) -> tuple[Any, ...]:
    names = dtype.names or ()
    given = record.dtype.names if isinstance(record, numpy.void) else getattr(record, "_fields", ())
    if given and given != names and set(given) & set(names):
        raise TypeError(f"the record's fields are {given}, but the channel's are {names}")
    if len(record) != len(names):
        raise misfit(record, dtype)
    return tuple(checked(value, field.base) for value, (_, field, _) in zip(record, fields(dtype)))


def checked_value(value: Any, dtype: numpy.dtype[Any]) -> Any:
    if dtype.kind in "mM":
        return checked_time(value, dtype)
    if dtype.kind in "SU":
        letters = dtype.itemsize // (4 if dtype.kind == "U" else 1)
        fits = isinstance(value, (str, bytes)) and len(value) <= letters
    elif dtype.kind == "V":
        fits = isinstance(value, (bytes, numpy.void)) and len(bytes(value)) == dtype.itemsize
    elif isinstance(value, (complex, numpy.complexfloating)):
        fits = dtype.kind == "c" and holds(dtype, value.real) and holds(dtype, value.imag)
    else:
        fits = holds(dtype, value)
    if not fits:
        raise misfit(value, dtype)
    return int(value) if dtype.kind in "iu" else value


def holds(dtype: numpy.dtype[Any], number: Any) -> bool:
    if not isinstance(number, (*INTEGER, *FLOAT)) or isinstance(number, numpy.timedelta64):
        return False
    if dtype.kind not in "fc":
        least, most = integer_range(dtype)
        is_whole = isinstance(number, INTEGER) or (math.isfinite(number) and number % 1 == 0)
        return bool(is_whole and least <= int(number) <= most)
    if isinstance(number, FLOAT):
        return bool(dtype.type(number).real.item() == number or number != number)
    # NumPy makes even a complex long double by way of Python's complex, which holds doubles.
    limits = numpy.finfo("d" if dtype.char == "G" else dtype.char)
    whole = abs(int(number))
    return len(bin(whole)[2:].rstrip("0")) <= limits.nmant + 1 and (
        whole.bit_length() <= limits.maxexp)


def checked_time(value: Any, dtype: numpy.dtype[Any]) -> Any:
    value = getattr(value, "asm8", value)  # pandas keeps nanoseconds that Python's types lack
    if isinstance(value, INTEGER) and not isinstance(value, numpy.timedelta64):
        if holds(dtype, value):
            return int(value)  # in the channel's unit
    elif isinstance(value, (str, datetime.date, datetime.timedelta, dtype.type, type(None))):
        time = dtype.type(value)
        if isinstance(value, datetime.timedelta):
            is_intact = time.item() == value
        else:  # text with nanoseconds may overflow as it is read
            is_intact = not isinstance(value, str) or numpy.isnat(time) or (
                time.astype(dtype.char + "8[s]") == dtype.type(value, "s"))
        if is_intact:
            return cast_exactly(numpy.array(time), dtype)[()]
    raise misfit(value, dtype)
