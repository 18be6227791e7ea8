"""Errors, and text from files made safe to show."""


class Failure(Exception):
    """A fault that one line explains."""


class BadUsage(Failure):
    """A flag's value does not fit the results."""


def printable(text: str) -> str:
    """With escapes for what could move a cursor, reorder text or spoil XML."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1].replace(r"\udc", r"\x")
                   for each in text)


def shortened(text: str, longest: int = 60) -> str:
    return printable(text[:longest]) + ("..." if len(text) > longest else "")


def excerpt(value: object) -> str:
    return f"'{shortened(str(value))}'"
