"""Programs that some tests need and pip cannot install."""

import os
import shutil
import sysconfig

import pytest


def require_tool(*names):
    """The path of the first that is installed. Without one, CI fails and anyone else skips."""
    folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    for name in names:
        if path := shutil.which(name, path=folders):
            return path
    reason = f"{names[0]} is not installed"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
