"""The `rank` command that the wheel installs."""

import signal
import sys

from _genesift import evaluator


def main() -> int:
    """Run the command line and return its exit status."""
    # Python's handler would only note a Ctrl-C, and act on it once the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return evaluator.command(["rank", *sys.argv[1:]])
