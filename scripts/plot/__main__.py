"""Draws weir's saved measurements.

    python3 scripts/plot report RESULTS FOLDER     the figures and report of a sweep (`weir plot`)
    python3 scripts/plot chart SUITE.json PICTURE  a benchmark suite's rates, as .svg or .png
    python3 scripts/plot costs SUITE.json PICTURE  the same as nanoseconds for each unit of work
    python3 scripts/plot check                     whether this interpreter can draw
"""

import sys

# Tells the caller to try another interpreter.
UNFIT_INTERPRETER = 3
INTERRUPTED = 130


def main() -> int:
    if sys.version_info < (3, 9):
        print("drawing needs Python 3.9 or later", file=sys.stderr)
        return UNFIT_INTERPRETER
    from weir_plot import canvas, commands
    from weir_plot.text import Failure, NoMatplotlib, printable

    actions = {"report": commands.report, "chart": commands.chart, "costs": commands.costs}
    try:
        if sys.argv[1:] == ["check"]:
            canvas.load()
        elif len(sys.argv) == 4 and sys.argv[1] in actions:
            actions[sys.argv[1]](sys.argv[2], sys.argv[3])
        else:
            print(__doc__, file=sys.stderr)
            return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    except Failure as failure:
        print(printable(str(failure)), file=sys.stderr)
        return UNFIT_INTERPRETER if isinstance(failure, NoMatplotlib) else 1
    return 0


sys.exit(main())
