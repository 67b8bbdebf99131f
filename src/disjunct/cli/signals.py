"""Ctrl-C and SIGTERM end the command where it stands.

Python would raise an exception, in whatever library happens to be running. Some turn it into an
error of their own, as NumPy does while it compares records. Others lose it, as llvmlite does in
a callback, and the command would carry on. So nothing is raised.
"""

import os
import signal
from contextlib import suppress

import psutil

from disjunct._stopping import clear_away

STOPPING = (signal.SIGINT, signal.SIGTERM)


def stop_at_signals() -> None:
    # joblib's helper process removes the locks of a stopped study, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    for number in STOPPING:
        # A script's background jobs are told to ignore Ctrl-C.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)


def _stop(number: int, _: object) -> None:
    try:
        _end_workers()
        clear_away()
    finally:
        os._exit(128 + number)  # as a shell reports a signal


def _end_workers() -> None:
    for worker in psutil.Process().children():
        with suppress(psutil.Error):  # it has just ended
            worker.terminate()
