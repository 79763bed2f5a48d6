"""Workbooks as Excel writes them, which openpyxl does not: with a table of shared strings."""

from zipfile import ZipFile

import pytest

from nivaradi.bot.files import read_table
from nivaradi.models.errors import NivaradiError
from tests.core.file_helpers import peak_memory

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = (
    '<numFmts><numFmt numFmtId="164" formatCode="0000"/></numFmts>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs>'
)
HEADER = '<row><c t="inlineStr"><is><t>text</t></is></c></row>'


def links(**targets):
    each = (
        f'<r Id="{kind}1" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in targets.items()
    )
    return f"<Relationships>{''.join(each)}</Relationships>"


def save(path, rows, strings="", properties=""):
    sheets = '<sheets><sheet name="May" r:id="worksheet1"/></sheets>'
    parts = {
        "_rels/.rels": links(officeDocument="xl/book.xml"),
        "xl/_rels/book.xml.rels": links(worksheet="/xl/1", sharedStrings="sst", styles="css"),
        "xl/book.xml": f'<workbook {MAIN} xmlns:r="{LINKS}">{properties}{sheets}</workbook>',
        "xl/1": f"<worksheet {MAIN}><sheetData>{HEADER}{rows}</sheetData></worksheet>",
        "xl/sst": f"<sst {MAIN}>{strings}</sst>",
        "xl/css": f"<styleSheet {MAIN}>{STYLES}</styleSheet>",
    }
    with ZipFile(path := path / "a.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def cells(path):
    return [row.cells for row in read_table(path, ["text"]).rows]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="s"><v>0</v></c>', "a\r\nb_x000D_"),
        ('<c t="s"><v>1</v></c>', "hari hodai"),
        ('<c t="str"><f>A1</f><v>text</v></c>', "text"),
        ("<c><f>1+1</f><v>2</v></c>", "2"),
        ("<c><f>1+1</f></c>", "=1+1"),
        ('<c t="e"><v>#N/A</v></c>', "#N/A"),
        ('<c t="b"><v>1</v></c>', "True"),
        ("<c><v>-1.5E-3</v></c>", "-0.0015"),
        ('<c s="1"><v>46143</v></c>', "2026-05-01"),
        ('<c s="1"><v>99999999</v></c>', "99999999"),
        ('<c s="2"><v>77</v></c>', "0077"),
    ],
)
def test_each_kind_of_cell_reads_as_text(tmp_path, cell, text):
    strings = (
        "<si><t>a_x000D_\nb_x005F_x000D_</t></si>"
        "<si><r><rPr><b/></rPr><t>hari </t></r><r><t>hodai</t></r><rPh><t>no</t></rPh></si>"
    )
    assert cells(save(tmp_path, f"<row>{cell}</row>", strings)) == [[text]]


def test_dates_may_count_from_1904(tmp_path):
    path = save(tmp_path, '<row><c s="1"><v>2</v></c></row>', "", '<workbookPr date1904="1"/>')
    assert cells(path) == [["1904-01-03"]]


def test_cells_keep_their_columns_and_a_column_needs_no_name(tmp_path):
    row = '<row r="7"><c r="A7"><v>1</v></c><c r="C7"><v>3</v></c><c r="Z7" s="1"/></row>'
    assert list(read_table(save(tmp_path, row), ["text"]).rows) == [(7, ["1", "", "3"])]


@pytest.mark.parametrize("row", ['<row><c t="s"><v>5</v></c></row>', "<row><c><v>x</v></c>", "<"])
def test_a_damaged_sheet_is_refused(tmp_path, row):
    with pytest.raises(NivaradiError, match="as an xlsx workbook"):
        cells(save(tmp_path, row))


def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(count):
        rows = "".join(f'<row ht="9"><c t="s"><v>{n}</v></c></row>' for n in range(count))
        path = save(tmp_path, rows, "".join(f"<si><t>{n:0200}</t></si>" for n in range(count)))
        return peak_memory(path, count)

    assert peak(10_000) < 2 * peak(1_000)
