import ast
import inspect
import sys
from importlib import import_module
from itertools import islice
from pathlib import Path

import pytest

from tests.ops.tiny_data import write_data
from tests.support import ROOT


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture
def run_script(monkeypatch, capfd):
    """Runs a module as `python -m` does, but in this process and with other constants.

    Returns what it printed.
    """

    def run(name, *arguments, **constants):
        module = import_module(name)
        for constant, value in constants.items():
            monkeypatch.setattr(module, constant, value)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        guard = ast.parse(inspect.getsource(module)).body[-1]
        assert ast.unparse(guard.test) == "__name__ == '__main__'"
        try:
            exec(compile(ast.Module(guard.body, []), module.__file__, "exec"), vars(module).copy())
        except SystemExit as stop:
            if stop.code:
                raise
        return capfd.readouterr().out

    return run


@pytest.fixture
def thin_out(monkeypatch):
    """Makes a function give every nth item of the repository's own data, and tiny files whole."""

    def patch(target, step):
        module, _, name = target.rpartition(".")
        read = getattr(import_module(module), name)

        def thinned(source, *arguments):
            is_tiny = isinstance(source, Path) and not source.is_relative_to(ROOT)
            return list(islice(read(source, *arguments), 0, None, 1 if is_tiny else step))

        monkeypatch.setattr(target, thinned)

    return patch
