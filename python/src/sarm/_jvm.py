"""Finds Java, and starts it at the first use of one of its classes."""

import faulthandler
import os
import re
import shlex
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jpype

HOME = Path(__file__).parent / "home"
_LEAST_JAVA = 25
_FLAGS = [
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    # Python keeps its handlers of signals, and so of Ctrl-C.
    "-Xrs",
]

_starting = threading.Lock()
_owner: int | None = None


def java(name: str) -> Any:
    """A class by its full name."""
    global _owner
    with _starting:
        if _owner is None:
            _start()
            _owner = os.getpid()
    if _owner != os.getpid():
        raise RuntimeError("Java cannot run in a forked process; start workers with 'spawn' or 'forkserver'")
    return jpype.JClass(name)


def sarm(name: str) -> Any:
    """A class by its name below `dev.sarm`."""
    return java(f"dev.sarm.{name}")


def path(file: str | os.PathLike[str]) -> Any:
    """The JVM does not follow Python's changes of directory, so this is absolute."""
    return java("java.nio.file.Path").of(os.path.abspath(file))


def _start() -> None:
    if jpype.isJVMStarted():
        raise RuntimeError("another package has started Java without sarm's jars; use sarm in a process of its own")
    flags = [*_FLAGS, *shlex.split(os.environ.get("JAVA_OPTS", ""))]
    library = _library()
    # The JVM takes over SIGSEGV for its own use. Turned off later, as pytest does, faulthandler would take that away.
    faulthandler.disable()
    with _without_notice():
        jpype.startJVM(*flags, jvmpath=library, classpath=sorted(HOME.glob("lib/*.jar")), interrupt=True)


def _library() -> Path:
    """The JVM of JAVA_HOME, or else of the `java` on the path, as for the command."""
    command = shutil.which("java")
    home = os.environ.get("JAVA_HOME") or (command and str(Path(command).resolve().parents[1]))
    release = Path(home or "", "release")
    version = re.search(r'JAVA_VERSION="(\d+)', release.read_text()) if home and release.is_file() else None
    libraries = [*release.parent.glob("lib/server/libjvm.*"), *release.parent.glob("bin/server/jvm.dll")]
    if not version or int(version[1]) < _LEAST_JAVA or not libraries:
        found = f"Java {version[1]} is in {home}" if version else "none was found"
        raise RuntimeError(f"sarm needs Java {_LEAST_JAVA} or later, but {found}; install it, or set JAVA_HOME")
    return min(libraries, key=lambda file: len(file.name))


@contextmanager
def _without_notice() -> Iterator[None]:
    """No flag silences the JVM's notice about the Vector API."""
    with tempfile.TemporaryFile("w+") as caught:
        saved = os.dup(2)
        os.dup2(caught.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            caught.seek(0)
            sys.stderr.writelines(line for line in caught if not line.startswith("WARNING: Using incubator modules"))
