"""The one place that loads matplotlib, and the look that all pictures share."""

import io
import logging
import os
import pathlib
import sys
import textwrap
import warnings
from typing import Any, NamedTuple

from . import files
from .text import Failure

FORMATS = ("svg", "png", "pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")
FAINT = "#555555"
STYLE = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 10,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType, which editors can change and publishers accept
    "svg.fonttype": "none",  # text, not outlines
    "svg.hashsalt": "weir",  # the same results give the same bytes
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Picture(NamedTuple):
    """A figure, apart from the words that a paper would set in its own type."""

    figure: Any
    title: str
    caption: list[str]  # paragraphs

    def add_titles(self) -> None:
        scale = type_scale(self.figure)
        width = self.figure.get_figwidth() / scale
        self.figure.suptitle(textwrap.fill(self.title, int(9 * width)), fontweight="bold",
                             fontsize=12 * scale)
        self.figure.supxlabel("\n".join(textwrap.fill(text, int(14 * width))
                                        for text in self.caption if text),
                              fontsize=8.5 * scale, color=FAINT)


def type_scale(figure: Any) -> float:
    """A figure as narrow as a paper's column has smaller type."""
    return 0.75 if figure.get_figwidth() < 5 else 1


def load() -> None:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    os.environ.pop("MPLBACKEND", None)  # no window opens, and an unknown name fails the import
    try:
        import matplotlib  # type: ignore[import]
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
    except (ImportError, KeyError):
        raise Failure(f"{sys.executable} has no matplotlib 3.6 or later") from None


def new_figure(width: float, height: float) -> Any:
    load()
    import matplotlib.figure  # type: ignore[import]
    return matplotlib.figure.Figure(figsize=(width, height), layout="constrained")


def plain_number(value: float, _position: object = None) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def render(figure: Any, kind: str) -> bytes:
    """`kind` is one of FORMATS."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs that the font lacks
        figure.savefig(picture, format=kind, dpi=130, metadata=UNDATED.get(kind))
    figure.set_layout_engine("none")  # which takes most of the time, and would only do the same
    return picture.getvalue()


def format_of(path: str) -> str:
    kind = pathlib.Path(path).suffix.lower()[1:]
    if kind not in FORMATS:
        raise Failure(f"{path}: the picture's name must end in .svg, .png or .pdf")
    return kind


def save(figure: Any, path: str) -> None:
    """In the format that the name asks for."""
    files.replace_files({pathlib.Path(path): render(figure, format_of(path))})
