"""Looks up the registered stages by name, and by what they produce."""

from collections.abc import Iterable, Sequence

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.hooks import Stage
from nivaradi.bot.registry import registry
from nivaradi.processors import Output


def plan(names: Sequence[str]) -> list[Stage]:
    """The stages of these names, with a router first if one of them depends on languages."""
    stages = [_named(name) for name in dict.fromkeys(names)]
    if not any(stage.languages for stage in stages):
        return stages
    router = _named(_router(names))
    return [router, *(stage for stage in stages if stage is not router)]


def producing(output: Output, names: Iterable[str]) -> list[str]:
    """Those of the named stages that declare this output."""
    return [name for name in names if output in _named(name).produces]


def _router(names: Sequence[str]) -> str:
    if routers := producing(Output.SENTENCES, [*names, *registry().stages]):
        return routers[0]
    raise NivaradiError(f"There is no stage that routes.{registry().explain_broken()}")


def _named(name: str) -> Stage:
    known = registry().stages
    if name not in known:
        raise NivaradiError(
            f"There is no stage named {name}. The stages are: {', '.join(sorted(known))}."
            + registry().explain_broken()
        )
    return known[name]
