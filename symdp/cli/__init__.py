"""The command line. ``app`` lists the commands, and each is a short function that calls the public API.

``questions`` and ``writing`` hold most of them, and ``plumbing`` the options that they share.
"""

import gc
import signal
import sys


def main() -> None:
    """Run the ``symdp`` command."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for FLINT or z3 to return
    gc.disable()  # or collections, and the exit, would walk all that is imported
    from symdp.cli.app import application, run

    application(*sys.argv[1:2])  # imports the command
    gc.freeze()
    gc.enable()
    run(sys.argv[1:])
