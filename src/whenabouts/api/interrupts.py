"""Ctrl-C reaches every process of a run, but only the main one should answer it."""

import signal
import threading
from typing import Any


def start_deaf_workers(parallel: Any) -> None:
    """Start joblib's processes while Ctrl-C is ignored. They inherit that, and joblib ends them."""
    import joblib

    if threading.current_thread() is not threading.main_thread():
        return
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        started = parallel([joblib.delayed(int)()])
    finally:
        signal.signal(signal.SIGINT, usual)
    list(started)
