"""Lists the termination signals to handle: SIGTERM and SIGHUP, unless they are ignored."""

import signal
import sys


def termination_signals() -> list[signal.Signals]:
    """SIGTERM and SIGHUP, less one that the program was told to ignore, as by `nohup`."""
    numbers = [signal.SIGTERM]
    if sys.platform != "win32":
        numbers.append(signal.SIGHUP)
    return [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
