"""Waiting for compiled code, which is deaf to Ctrl-C and to the clock."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from whenabouts.engines.options import Options

Result = TypeVar("Result")


def awaited(job: Callable[[], Result], options: Options | None = None) -> Result:
    """The job runs in a thread, which is left behind on Ctrl-C or when the time is up."""
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(job())
        except Exception as fault:
            outcome.set_exception(fault)

    Thread(target=work, daemon=True).start()
    while options and not wait([outcome], options.seconds_left()).done:
        options.check_time()
    return outcome.result()
