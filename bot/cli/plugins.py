"""The `nivaradi plugins` command: lists loaded plugins, what they add, and any broken ones."""

from nivaradi.bot.registry import registry


def list_plugins() -> None:
    """List the plugins that are loaded, what they add, and any that are broken."""
    loaded = registry()
    tables = {
        "Processors": {name: stage.summary for name, stage in loaded.stages.items()},
        "Connectors": {name: kind.summary for name, kind in loaded.connectors.items()},
        "Model kinds": {name: f"serves {kind.role}" for name, kind in loaded.model_kinds.items()},
        "Settings": {name: ", ".join(kind.model_fields) for name, kind in loaded.sections.items()},
        "Plugins": {n: f"from {p}" for n, p in loaded.packages.items() if n not in loaded.broken},
        "Broken plugins": loaded.broken,
    }
    for title, rows in tables.items():
        if rows:
            print(title)
            for name, detail in sorted(rows.items()):
                print(f"  {name:<14} {detail}")
