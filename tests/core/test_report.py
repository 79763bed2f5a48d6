from playwright.sync_api import sync_playwright

from nivaradi.bot.cli.report import render_report
from nivaradi.bot.cli.sources import TextInput
from nivaradi.bot.cli.statistics import REVIEW_ROWS, RunStatistics
from nivaradi.processors import Edit, Flag, Language, Options, Result
from tests.core.file_helpers import fix, write
from tests.support.tools import require_tool

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>$title"


def result(word, confidence, flags=()):
    edit = Edit(0, len(word), "ක", "transliteration", score=confidence)
    original, text = f"{word} {MARKUP}", f"ක {MARKUP}"
    return Result("", original, text, Language.SINGLISH, (edit,), flags, confidence=confidence)


def test_the_page_shows_the_run_and_users_text_stays_text():
    run = RunStatistics(detailed=True)
    for number in range(100):
        run.add(str(number), result("ka", 0.5 + number / 200))
    run.add("<b>", result("<i>", 0.1, (Flag("abuse", 0.6, 0, 1, MARKUP),)))
    with sync_playwright() as playwright:
        chromium = require_tool("chromium", "chromium-browser")
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_content(render_report(run, "fix", TextInput([]), Options()).decode())

        def rows(title):
            section = page.locator("section", has=page.get_by_role("heading", name=title))
            return [row.split("\t") for row in section.locator("tbody tr").all_inner_texts()]

        assert rows("Languages")[0][:3] == ["singlish", "101", "100.0%"]
        assert rows("Commonest changes")[0] == ["100", "ka", "ක", "transliteration"]
        least_certain = rows("Least certain rows")
        assert least_certain[0] == ["<b>", "0.10", f"<i> {MARKUP}", f"ක {MARKUP}"]
        assert [row[0] for row in least_certain[1:]] == list(map(str, range(REVIEW_ROWS - 1)))
        assert rows("Least certain flags")[0][3] == f"abuse 0.60: {MARKUP}"
        bars = page.locator("svg title").all_text_contents()
        assert (bars[2], bars[-1]) == ("0.10 to 0.15: 1", "0.95 to 1.00: 10")
        assert page.locator("script, img, link").count() == 0


def test_the_report_and_the_summary_give_the_same_counts(tmp_path):
    source = write(tmp_path / "in.txt", "a\n!flag\n!raise\n4\n")
    report = tmp_path / "run.html"
    done = fix("-i", source, "--report", report, check=False, pipeline__stages="trouble,shout")
    assert done.stderr.splitlines()[-3:] == [
        "Languages: 4 other.",
        "Flags: 1 abuse.",
        "Errors: 1 stage_failed.",
    ]
    for name, count in (("other", 4), ("abuse", 1), ("stage_failed", 1)):
        assert f"<td>{name}</td><td>{count}</td>" in report.read_text()


def test_a_common_change_is_counted_exactly_among_endless_rare_ones():
    run = RunStatistics(detailed=True)
    for number in range(30_000):
        run.add("", result("ka" if number % 10 == 0 else f"w{number}", 1.0))
    ((change, count),) = run.changes.most_common(1)
    assert (change.before, count) == ("ka", 3_000)
    assert len(run.changes) <= 20_000
