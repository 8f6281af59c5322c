"""Passing on the library's notes, and showing on a terminal that long work is going on."""

import io
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout

from symdp.model.notes import log

_QUIET_SECONDS = 0.7
_PATIENT_SECONDS = 2.0


class _Reporter(logging.Handler):
    """Prints each of the library's warnings once, and keeps its latest word on progress beside a spinner."""

    def __init__(self) -> None:
        super().__init__()
        self.latest = "working"
        self.advice: threading.Timer | None = None
        self.said: set[str] = set()
        self.stop: Callable[[], None] = lambda: None

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if getattr(record, "if_slow", False):
            self.withdraw_advice()
            self.advice = threading.Timer(_PATIENT_SECONDS, self.note, [message])
            self.advice.start()
        elif record.levelno < logging.WARNING:
            self.latest = message
        else:
            self.note(message)

    def note(self, message: str) -> None:
        if message not in self.said:
            self.said.add(message)
            print(f"note: {message}", file=sys.stderr, flush=True)

    def withdraw_advice(self) -> None:
        if self.advice:
            self.advice.cancel()

    def spin(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        console, spinner = Console(stderr=True), Spinner("dots")

        def current() -> Spinner:
            spinner.update(text=Text(self.latest))
            return spinner

        live = Live(console=console, get_renderable=current, transient=True, redirect_stdout=False)
        live.start()
        self.stop = live.stop
        console.show_cursor()  # Ctrl-C leaves no time to bring it back


def advise_if_slow(advice: str) -> None:
    """Give the advice as a note, unless the command is done within moments."""
    log.info(advice, extra={"if_slow": True})


@contextmanager
def showing_progress() -> Iterator[None]:
    reporter = _Reporter()
    with ExitStack() as undo:
        if sys.stdout.isatty():  # results wait until the spinner has left the screen
            held = io.StringIO()
            undo.callback(lambda: sys.stdout.write(held.getvalue()))
            undo.enter_context(redirect_stdout(held))
        undo.callback(log.setLevel, log.level)
        undo.callback(log.removeHandler, reporter)
        undo.callback(lambda: reporter.stop())
        undo.callback(reporter.withdraw_advice)
        log.setLevel(logging.INFO)
        log.addHandler(reporter)
        if sys.stderr.isatty():
            timer = threading.Timer(_QUIET_SECONDS, reporter.spin)
            timer.start()
            undo.callback(timer.join)
            undo.callback(timer.cancel)
        yield
