"""The pages of the manual, and their code blocks."""

import os
import re

from harness import BIN, ROOT

PAGES = [ROOT / "README.md", ROOT / "DEVELOPERS.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [text for kind, text in BLOCK.findall(page.read_text()) if kind == language]


def prose(page):
    return BLOCK.sub("", page.read_text())


def run_commands(test, page, **environment):
    """Runs a page's `sh` blocks in order, in the test's folder, and returns what they print."""
    path = os.pathsep.join([str(BIN), os.defpath, os.environ["PATH"]])
    return test.run_program("bash", "-e", "-o", "pipefail", "-x", "-c", "".join(blocks(page, "sh")),
                            env={**os.environ, "PATH": path, **environment}, timeout=400).stdout
