"""What the tests share."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
NIVARADI = [sys.executable, "-P", "-m", "nivaradi.bot"]


def environment(**settings):
    """The environment, with `web__port=1` as `NIVARADI_WEB__PORT=1`."""
    return os.environ | {f"NIVARADI_{key.upper()}": str(value) for key, value in settings.items()}


def forget_settings():
    """A developer's own must neither skew a result nor start a real chat bot."""
    for name in [name for name in os.environ if name.upper().startswith("NIVARADI_")]:
        del os.environ[name]


def run_cli(*arguments, stdin="", check=True, **settings):
    """Run the command as a user would. Input and output are text, with line endings untouched."""
    done = subprocess.run(
        [*NIVARADI, *map(str, arguments)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        env=environment(**settings),
        capture_output=True,
    )
    done.stdout = done.stdout.decode(errors="surrogateescape")
    done.stderr = done.stderr.decode()
    assert not check or done.returncode == 0, done.stderr
    return done


def free_port():
    """Left in TIME_WAIT, so that for a minute only a server that asks for it by number gets it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()):
            listener.accept()[0].close()
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return outcome
