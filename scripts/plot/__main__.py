"""Draws weir's saved measurements. `weir plot` and `weir compare` run this too."""

import argparse
import signal
import sys

FAILED, BAD_USAGE = 1, 2


def parser_of_actions() -> argparse.ArgumentParser:
    """Each action's arguments are named as those of its function in `commands`."""
    from weir_plot import canvas, commands

    parser = argparse.ArgumentParser("python3 scripts/plot", description=__doc__)
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def add(name: str, summary: str, run: object, *operands: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, argument_default=argparse.SUPPRESS)
        action.set_defaults(run=run)
        for operand in operands:
            action.add_argument(operand)
        return action

    report = add("report", "the figures and report of sweeps", commands.report)
    figure = add("figure", "one column of sweeps against another", commands.figure)
    for flag in ("--x", "--y", "--series"):
        figure.add_argument(flag)
    figure.add_argument("--where", action="append")
    figure.add_argument("--size", type=lambda text: tuple(map(float, text.split("x"))))
    for action in (report, figure):
        action.add_argument("paths", nargs="+")
        action.add_argument("folder")
        action.add_argument("--format", dest="formats", action="append", choices=canvas.FORMATS)
    compare = add("compare", "two sweeps, B over A", commands.compare, "a", "b")
    compare.add_argument("--drift", type=float)
    builds = add("builds", "two weir programs in turns, B over A", commands.builds, "a", "b")
    builds.add_argument("--sweep", action="append", help="one word of the flags for both")
    builds.add_argument("--rounds", type=int)
    for action in (compare, builds):
        action.add_argument("--json", dest="as_json", action="store_true")
        action.add_argument("--picture")
        action.add_argument("--tolerance", type=float)
    for action in (report, figure, compare, builds):
        action.add_argument("--no-titles", dest="titles", action="store_false")
    add("chart", "a benchmark suite's rates", commands.chart, "path", "picture")
    add("costs", "the same as nanoseconds for each unit of work", commands.chart,
        "path", "picture").set_defaults(as_costs=True)
    add("overview", "the channel beside its peers, from the folder that scripts/bench wrote",
        commands.draw_overview, "folder", "picture")
    add("topology", "the round trips between CPUs", commands.draw_topology, "path", "picture")
    add("check", "whether this interpreter can draw", commands.check)
    return parser


def main() -> int:
    if sys.version_info < (3, 9):
        print("weir: drawing needs Python 3.9 or later", file=sys.stderr)
        return FAILED
    from weir_plot.text import BadUsage, Failure, printable

    # As Ctrl-C does, these end a program whose turn it is, and leave no half-written file.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        arguments = vars(parser_of_actions().parse_args())
        arguments.pop("run")(**arguments)
    except KeyboardInterrupt:
        print("weir: interrupted", file=sys.stderr)
        return FAILED
    except Failure as failure:
        print(printable(f"weir: {failure}"), file=sys.stderr)
        return BAD_USAGE if isinstance(failure, BadUsage) else FAILED
    return 0


sys.exit(main())
