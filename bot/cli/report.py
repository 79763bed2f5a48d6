"""Renders `--report`: one HTML page about a run, with no script and nothing to download."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from nivaradi.bot.cli.common import printable
from nivaradi.bot.cli.sources import TextInput
from nivaradi.bot.cli.statistics import CONFIDENCE_BINS, ReviewRow, RunStatistics
from nivaradi.bot.columns import describe_flags
from nivaradi.bot.stages import producing
from nivaradi.processors import Options, Output, Result

_CHANGES_SHOWN, _MAX_TEXT_LENGTH = 20, 400
# The plot's area, and the margin for its labels, in SVG units.
_WIDTH, _HEIGHT, _MARGIN = 400, 200, 48
_NONE = '<p class="muted">None.</p>'


def render_report(run: RunStatistics, command: str, source: TextInput, options: Options) -> bytes:
    can_flag = bool(producing(Output.FLAGS, options.stages))
    counts = [_section("Languages", _counts(run.languages, run.messages))]
    details, reviews = [], []
    totals = {"messages": run.messages}
    if options.rewrite:
        totals["changed"] = run.changed
        details = [
            _section("Commonest changes", _changes(run)),
            _section("Confidence", _histogram(run.confidence_bins)),
        ]
        header = [
            source.unit.capitalize(),
            "Confidence",
            "Original",
            "Result, with its weakest edit marked",
        ]
        reviews.append(
            _section("Least certain rows", _review(run.doubtful_edits, header, _new_text))
        )
    if can_flag:
        totals["flagged"] = run.flagged
        counts.append(_section("Flags", _counts(run.flags, run.messages)))
        header = [source.unit.capitalize(), "Score", "Original", "Flags"]
        reviews.append(_section("Least certain flags", _review(run.doubtful_flags, header, _flags)))
    totals["with errors"] = run.failed
    counts.append(_section("Errors", _counts(run.errors, run.messages)))
    if run.guarded_cells:
        totals["cells guarded as formulas"] = run.guarded_cells
    columns = ", ".join(column.name for column in source.columns)
    noun = "column" if len(source.columns) == 1 else "columns"
    masked = " Personal details are masked." if options.mask else ""
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=_text(f"nivaradi {command}" + (f": {source.path.name}" if source.path else "")),
        subtitle=_text(f"The {noun} {columns}, processed in {run.seconds:.1f} s.{masked}"),
        totals="".join(f"<li><b>{count:,}</b> {name}</li>" for name, count in totals.items()),
        counts="".join(counts),
        details="".join(details),
        reviews="".join(reviews),
    )
    return page.encode(errors="backslashreplace")


def _section(title: str, body: str) -> str:
    return f"<section><h2>{title}</h2>{body}</section>\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], style: str) -> str:
    """The cells are HTML."""
    body = "\n".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    head = f"<tr><th>{'</th><th>'.join(header)}</th></tr>"
    table = f'<table class="{style}"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return table if body else _NONE


def _counts(counts: Counter[str], total: int) -> str:
    rows = (
        (_text(name), f"{count:,}", f"{count / total:.1%}", _bar(count / total))
        for name, count in counts.most_common()
    )
    return _table(["Kind", "Messages", "Share", ""], rows, "counts")


def _bar(share: float) -> str:
    return f'<div class="bar" style="width:{share:.1%}"></div>'


def _changes(run: RunStatistics) -> str:
    def shown(text: str) -> str:
        return _text(text if text.strip() else text.replace(" ", "␣")) or "<i>nothing</i>"

    rows = (
        (f"{count:,}", shown(change.before), shown(change.after), _text(change.kind))
        for change, count in run.changes.most_common(_CHANGES_SHOWN)
    )
    return _table(["Times", "From", "To", "Kind"], rows, "changes")


def _histogram(bins: Sequence[int]) -> str:
    if not (tallest := max(bins)):
        return _NONE
    step = _WIDTH / CONFIDENCE_BINS
    shapes = [f'<path d="M0 0V{_HEIGHT}H{_WIDTH}"/>']
    for at, count in enumerate(bins):
        height = max(_HEIGHT * count / tallest, 1) if count else 0
        label = f"{at / CONFIDENCE_BINS:.2f} to {(at + 1) / CONFIDENCE_BINS:.2f}: {count:,}"
        shapes.append(
            f'<rect x="{at * step + 1:g}" y="{_HEIGHT - height:.1f}" width="{step - 2:g}" '
            f'height="{height:.1f}"><title>{label}</title></rect>'
        )
    for tick in (0, 0.25, 0.5, 0.75, 1):
        shapes.append(f'<text x="{tick * _WIDTH:g}" y="{_HEIGHT + 16}">{tick:g}</text>')
    for count in {0, tallest // 2, tallest}:
        y = _HEIGHT * (1 - count / tallest) + 4
        shapes.append(f'<text class="count" x="-6" y="{y:.0f}">{count:,}</text>')
    box = f"{-_MARGIN} -10 {_WIDTH + _MARGIN + 10} {_HEIGHT + 32}"
    return (
        f'<svg viewBox="{box}" role="img" aria-label="Histogram of confidence">{"".join(shapes)}'
        '</svg><p class="muted">Messages by the chance that all of their edits are right. '
        "Empty and refused messages are left out.</p>"
    )


def _review(
    rows: Iterable[ReviewRow], header: Sequence[str], outcome: Callable[[Result], str]
) -> str:
    cells = (
        (_text(row.place), f"{1 - row.doubt:.2f}", _text(row.result.original), outcome(row.result))
        for row in sorted(rows, reverse=True)
    )
    return _table(header, cells, "review")


def _flags(result: Result) -> str:
    return _text(describe_flags(result))


def _new_text(result: Result) -> str:
    """The new text, with its least certain edit marked."""
    scored = [edit for edit in result.edits if edit.score is not None]
    if not scored:
        return _text(result.text)
    weakest = min(scored, key=lambda edit: edit.score or 0)
    earlier = result.edits[: result.edits.index(weakest)]
    start = weakest.start + sum(len(e.replacement) - (e.end - e.start) for e in earlier)
    end = start + len(weakest.replacement)
    before = result.text[:start]
    if len(before) > _MAX_TEXT_LENGTH:
        before = "…" + before[1 - _MAX_TEXT_LENGTH :]
    return f"{_text(before)}<mark>{_text(weakest.replacement)}</mark>{_text(result.text[end:])}"


def _text(text: str) -> str:
    """Users' text stays text."""
    cut = text if len(text) <= _MAX_TEXT_LENGTH else text[:_MAX_TEXT_LENGTH] + "…"
    return escape(printable(cut.replace("\r\n", "\n")))
