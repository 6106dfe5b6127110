"""The `sarm` command, which is the same launcher as in the archive."""

import os
import sys

from ._jvm import HOME


def main() -> None:
    os.execvp("bash", ["bash", str(HOME / "bin" / "sarm"), *sys.argv[1:]])
