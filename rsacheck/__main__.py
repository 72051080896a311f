"""Sets up the process, before the imports that gain from it, and runs the program."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress


def _leave(statuses: list[int]) -> None:
    """Ends the process without taking its objects apart, which is a twentieth of a short run."""
    for status in statuses:
        with suppress(OSError, ValueError, AttributeError):  # the usual way reports a failed write
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)


def main() -> None:
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # first, so that it runs after every library's own
    if isinstance(sys.stdout, io.TextIOWrapper) and isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write that a full disk cuts short would raise nothing.
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.buffer))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The limits bound every number already, and SymPy prints through Python's integers.
    sys.set_int_max_str_digits(0)
    # The memo tables only grow, so frequent collections would scan them for nothing.
    gc.set_threshold(1_000_000, 10, 10)
    # Starting threads for matrix products takes longer than they save, and `--jobs` has the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # On a busy machine, torch's threads are ten times slower if they spin while they wait.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from rsacheck.base.running.stack import with_room
    from rsacheck.interfaces.cli.main import program

    try:
        with_room(program, prog_name="rsacheck")
    except SystemExit as ending:
        statuses += [ending.code] if isinstance(ending.code, int) else []
        raise
    finally:
        gc.freeze()  # or the interpreter would scan them all once more as it exits


if __name__ == "__main__":
    main()
