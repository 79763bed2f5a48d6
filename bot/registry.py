"""Loads plugins through their entry points, and keeps what they register."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

import pluggy

from nivaradi.bot.hooks import Commands, ConnectorKind, Hooks, ModelKind, Stage, TokenProvider

if TYPE_CHECKING:
    from nivaradi.bot.settings import Section

log = logging.getLogger(__name__)


class Registry:
    """Each hook is called when first needed, so a command pays only for what it uses."""

    def __init__(self) -> None:
        self.packages: dict[str, str] = {}
        """The package and version that each plugin comes from."""
        self.broken: dict[str, str] = {}
        """Each plugin that was skipped, with its error."""
        self._manager = pluggy.PluginManager("nivaradi")
        self._manager.add_hookspecs(Hooks)
        # pluggy's own loader would stop at the first broken plugin.
        for entry in entry_points(group="nivaradi"):
            with self._skipping_if_broken(entry.name):
                self._manager.register(entry.load(), entry.name)
                self._manager.check_pending()
            if entry.dist:
                self.packages[entry.name] = entry.dist.name

    @cached_property
    def stages(self) -> dict[str, Stage]:
        return self._collect("register_processors")

    @cached_property
    def model_kinds(self) -> dict[str, ModelKind]:
        return self._collect("register_models")

    @cached_property
    def connectors(self) -> dict[str, ConnectorKind]:
        return self._collect("register_connectors")

    @cached_property
    def token_providers(self) -> dict[str, TokenProvider]:
        return self._collect("register_token_providers")

    @cached_property
    def sections(self) -> dict[str, type[Section]]:
        return self._collect("register_settings")

    def add_commands(self, commands: Commands) -> None:
        for hook in self._manager.hook.register_commands.get_hookimpls():
            with self._skipping_if_broken(hook.plugin_name):
                hook.function(commands)

    def explain_broken(self) -> str:
        """A sentence for each broken plugin, to add to an error that one of them may explain."""
        return "".join(f" The plugin {name} is broken: {why}." for name, why in self.broken.items())

    def _collect(self, hook_name: str) -> dict[str, Any]:
        collected: dict[str, Any] = {}
        for hook in getattr(self._manager.hook, hook_name).get_hookimpls():
            with self._skipping_if_broken(hook.plugin_name):
                offered = hook.function()
                if hook_name != "register_settings":
                    offered = {item.name: item for item in offered}
                if taken := collected.keys() & offered.keys():
                    raise ValueError(f"the name {min(taken)} is taken")
                collected |= offered
        return collected

    @contextmanager
    def _skipping_if_broken(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.broken[name] = f"{type(error).__name__}: {error}"
            if self._manager.has_plugin(name):
                self._manager.unregister(name=name)
            log.warning("Skipping the broken plugin %s: %s", name, self.broken[name])


@cache
def registry() -> Registry:
    return Registry()
