"""The one place that loads matplotlib, and the look that all pictures share."""

import io
import logging
import os
import sys
import warnings
from typing import Any

from .text import NoMatplotlib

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
    "svg.hashsalt": "weir",  # the same results give the same bytes
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
}


def load() -> None:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    os.environ.pop("MPLBACKEND", None)  # no window opens, and an unknown name fails the import
    try:
        import matplotlib  # type: ignore[import]
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
    except (ImportError, KeyError):
        raise NoMatplotlib(f"{sys.executable} has no matplotlib 3.6 or later") from None


def new_figure(width: float, height: float) -> Any:
    load()
    import matplotlib.figure  # type: ignore[import]
    return matplotlib.figure.Figure(figsize=(width, height), layout="constrained")


def plain_number(value: float, _position: object = None) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def render(figure: Any, kind: str) -> bytes:
    """`kind` is "svg" or "png"."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs that the font lacks
        figure.savefig(picture, format=kind, dpi=130,
                       metadata={"Date": None} if kind == "svg" else None)
    return picture.getvalue()
