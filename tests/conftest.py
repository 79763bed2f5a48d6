import os
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import hypothesis
import pytest

from nivaradi.bot import Pipeline
from ops.kafka.broker import BrokerError, fetch_classpath
from tests.support import forget_settings

# The test plugin is found through its entry point, in this process and in each that it starts.
SITE = str(Path(__file__).parent / "support" / "site")
sys.path.append(SITE)
os.environ["PYTHONPATH"] = SITE

forget_settings()

# A background job ignores SIGINT, and nohup SIGHUP. So would each command that a test signals.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_xdist_setupnodes():
    """Once, or two processes would download the same jars. A test that needs them names a fault."""
    with suppress(BrokerError):
        fetch_classpath()


def pytest_runtest_setup(item):
    for marker in item.iter_markers("training"):
        for library in marker.args or ["tensorflow"]:
            if not find_spec(library):
                pytest.skip(f"this training needs {library}, which has no wheel for this Python")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_checkout(tmp_path_factory):
    """A `nivaradi.toml` or a database that lies in the checkout must never reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def pipeline():
    """The shipped models with default settings."""
    return Pipeline()
