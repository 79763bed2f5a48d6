"""Orders the pipeline's stages for a request, adding masking and routing where they are needed."""

from collections.abc import Iterable, Sequence

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.hooks import Stage
from nivaradi.bot.registry import registry
from nivaradi.processors import Output


def plan(names: Sequence[str], mask: bool = False) -> list[Stage]:
    """The stages of these names, behind masking if it is wanted and a router if one is needed."""
    first = producing(Output.MASKS, names)
    if mask and not first:
        first.append(_first_producing(Output.MASKS, names))
    if any(_named(name).languages for name in names):
        first.append(_first_producing(Output.SENTENCES, names))
    return [_named(name) for name in dict.fromkeys([*first, *names])]


def producing(output: Output, names: Iterable[str]) -> list[str]:
    """Those of the named stages that declare this output."""
    return [name for name in names if output in _named(name).produces]


def _first_producing(output: Output, preferred: Sequence[str]) -> str:
    if names := producing(output, [*preferred, *registry().stages]):
        return names[0]
    raise NivaradiError(f"There is no stage that produces {output}.{registry().explain_broken()}")


def _named(name: str) -> Stage:
    known = registry().stages
    if name not in known:
        raise NivaradiError(
            f"There is no stage named {name}. The stages are: {', '.join(sorted(known))}."
            + registry().explain_broken()
        )
    return known[name]
