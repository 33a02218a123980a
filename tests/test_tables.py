"""From bytes to a table: cells that are not there, rows that are not patients, and the choice of sheet."""

import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from eroc.errors import ErocError
from eroc.reading.cells import Unreadable
from eroc.reading.limits import Limits
from eroc.reading.mapping import Mapping
from eroc.reading.questions import OpenQuestionsError
from eroc.reading.tables import find_table, read_table

HEADER = ["id", "sex", "age", "site", "ypt", "positive_nodes", "nodes_examined", "margin", "grade"]
SHEET = "xl/worksheets/sheet1.xml"
MISSING = Unreadable("", "is missing: the row ends early")


def patients(count, first=0):
    sexes, sites, grades = ["male", "female"], ["GOJ", "GOJ", "oesophagus"], ["well", "moderate", "poor"]
    return [
        [f"P{n}", sexes[n % 2], 50 + n * 7 % 30, sites[n % 3], f"ypT{n % 4}", n % 5, 20 + n % 9, "R0", grades[n % 3]]
        for n in range(first, first + count)
    ]


def text(rows, separator=",", end="\n"):
    return ("\n".join(separator.join(map(str, row)) for row in rows) + end).encode()


def texts(rows):
    return [list(map(str, row)) for row in rows]


def workbook(edit=None, **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if edit:
            edit(book, book.worksheets()[0])
    return content.getvalue()


def rewritten(content, part, pattern, replacement):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output, "w") as copy:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name == part:
                xml, changes = re.subn(pattern, replacement, xml)
                assert changes
            copy.writestr(name, xml)
    return output.getvalue()


def calculated(content):
    return rewritten(content, "xl/workbook.xml", ' fullCalcOnLoad="1"', "")


def with_nodes(*cells):
    """A calculated workbook in which the positive nodes are these cells, as XML."""
    content = calculated(workbook(List=[HEADER, *patients(len(cells))]))
    return rewritten(content, SHEET, r'<c r="F([2-9])">.*?</c>', lambda c: f'<c r="F{c[1]}"{cells[int(c[1]) - 2]}</c>')


def shown(column):
    return [f"<{cell}>" if isinstance(cell, Unreadable) else cell for cell in column]


@pytest.fixture
def read(model):
    return lambda content, **mapping: read_table(content, model.study, Mapping(**mapping))


MARKUPS = {
    "as Excel": (r"<sheetData>", "<sheetData>"),
    "prefixed": (r"<(/?)(?=\w)|xmlns(?==)", lambda m: "xmlns:x" if m[1] is None else f"<{m[1]}x:"),
    "place last": (r'<(c|row) (r="\w+")([^>]*)>', r"<\1\3 \2>"),
    "no places": (r' r="\w+"', ""),
    "single quotes": ('"', "'"),
    "indented": (r"(?=<(c|f|v|row)\b)", "\n  "),
}


@pytest.mark.parametrize("markup", MARKUPS)
def test_a_cell_without_a_value_is_not_a_blank(read, markup):
    cells = {
        ' t="e"><f>1/0</f><v>#DIV/0!</v>': "<#DIV/0!>",
        ' t="e"><v>#N/A</v>': "<#N/A>",
        ' t="e"><f>A:A</f><v>#SPILL!</v>': "<#SPILL!>",
        '><f t="shared" ref="F5:F7" si="0">G5-G5</f><v/>': "<=…>",
        '><f t="shared" si="0"/>': "<=…>",
        '><f t="shared" si="0"/><v>0</v>': 0,
        ' t="str"><f>T(1)</f><v></v>': "",
        "><f>4+5</f><v>9</v>": 9,
    }
    content = rewritten(with_nodes(*cells), SHEET, *MARKUPS[markup])
    assert shown(read(content).frame["positive_nodes"]) == list(cells.values())


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_a_result_stored_by_a_program_that_does_not_calculate_is_not_trusted(read, mode):
    def edit(book, sheet):
        book.set_calc_mode(mode)
        sheet.write_formula("F2", "=4+5")
        sheet.write_array_formula("F3:F4", "{=G3:G4-20}")

    nodes = read(workbook(edit, List=[HEADER, *patients(4)])).frame["positive_nodes"]
    assert shown(nodes) == ["<=…>"] * 3 + [3]
    assert "never calculated" in nodes[2].fault


def test_formulas_beyond_the_last_value_are_found(read):
    book = openpyxl.Workbook()
    for row in [["sex", "age"], ["male", 60, "=1"], ["=A2", "=B2"]]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    frame = read(content.getvalue()).frame
    assert list(map(shown, frame.to_numpy())) == [["male", 60, "<=…>"], ["<=…>", "<=…>", ""]]


def test_a_formula_filled_down_past_the_patients_makes_no_rows(read):
    table = read(workbook(List=[HEADER, *patients(3), *[[""] * 5 + ["=G9"]] * 4]))
    assert table.frame.to_numpy().tolist() == patients(3)
    assert "4 rows under the data" in table.notes[0]


def stripped(row):
    return ",".join(map(str, row)).rstrip(",").split(",")


def with_gaps(count):
    rows = patients(count)
    for row in rows[1::3]:
        row[-1] = ""
    rows[0][-2] = rows[4][-2] = ""
    return rows


@pytest.mark.parametrize("cut", [[5], [2], [1, 3], [1, 3, 5]])
def test_a_row_that_ends_early_is_not_filled_with_blanks(read, cut):
    rows = [row[: 5 + at // 2] if at in cut else row for at, row in enumerate(patients(6))]
    grades = read(text([HEADER, *rows])).frame["grade"]
    assert [at for at, cell in enumerate(grades) if cell == MISSING] == cut


@pytest.mark.parametrize("extra", [0, 20])
def test_a_writer_may_leave_out_the_last_empty_cells(read, extra):
    table = read(text([HEADER + [f"x{n}" for n in range(extra)], *map(stripped, with_gaps(14))]))
    assert table.frame[HEADER].to_numpy().tolist() == texts(with_gaps(14))
    assert f"read as blank in {14 if extra else 5} rows" in table.notes[0]


def test_excel_leaves_out_empty_cells_in_blocks_of_16_rows(read):
    rows = [row if at < 2 else [*row[:-1], ""] for at, row in enumerate(patients(48))]
    saved = [row[:-1] if 15 <= at < 31 or at == 47 else row for at, row in enumerate(rows)]
    assert read(text([HEADER, *saved])).frame.to_numpy().tolist() == texts(rows)


def test_short_rows_are_no_habit_in_a_file_that_writes_its_empty_cells(read):
    rows = with_gaps(14) + [row[:-1] for row in patients(3, 14)]
    assert read(text([HEADER, *rows])).frame["grade"].tolist()[-3:] == [MISSING] * 3


def test_no_cut_gives_a_value_or_blank_that_the_whole_file_lacks(read):
    rows = with_gaps(13)
    whole = text([HEADER, *map(stripped, rows)])
    for end in range(whole.rindex(b"P12") + 1, whole.rindex(b",") + 1):
        last = read(whole[:end]).frame.iloc[-1]
        assert all(isinstance(cell, Unreadable) or cell == str(true) for cell, true in zip(last, rows[-1], strict=True))


@pytest.mark.parametrize("column", range(1, 8))
@pytest.mark.parametrize("broken", [[6], [0, 3, 6, 9]])
def test_a_line_broken_in_two_is_never_taken_for_the_habit(read, column, broken):
    lines = []
    for at, row in enumerate(map(stripped, with_gaps(14))):
        lines += [[*row[:column], "see"], ["note", *row[column + 1 :]]] if at in broken else [row]
    frame = read(text([HEADER, *lines])).frame
    halves = frame.map(str).isin(["see", "note"]).any(axis=1)
    assert frame["grade"][halves].tolist() == [MISSING] * 2 * len(broken)


@pytest.mark.parametrize(("ending", "grade"), [("po\nor", "<po>"), ("\npoor", "<>"), ("poor\nExported in May", "poor")])
def test_a_line_broken_in_its_last_cell_loses_that_cell(read, ending, grade):
    frame = read(text([HEADER, [*patients(1)[0][:-1], ending]])).frame
    assert shown(frame["grade"])[0] == grade


def test_a_cut_shows_even_after_an_editor_has_added_a_newline(read):
    rows = [*map(stripped, with_gaps(12)), [*patients(1, 12)[0][:-2], "R"]]
    assert read(text([HEADER, *rows])).frame["grade"].iloc[-1] == MISSING


def test_lines_stopped_at_one_length_are_no_habit(read):
    lines = [f"P{n},male,60,{'x' * 40},ypT3,1,20"[:55] for n in range(5)]
    frame = read("\n".join(["id,sex,age,note,ypt,nodes,grade", *lines, ""]).encode()).frame
    assert frame["grade"].tolist() == [MISSING] * 5


@pytest.mark.parametrize("separator", ["\t", ",", " "])
@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("last", ["poor", ""])
def test_r_row_names_get_an_empty_header(read, separator, quote, last):
    rows = [[str(name), *row[:-1], last] for name, row in zip([7, 2, 30], patients(3), strict=True)]
    quoted = [[f"{quote}{cell}{quote}" if isinstance(cell, str) else cell for cell in row] for row in [HEADER, *rows]]
    table = read(text(quoted, separator))
    assert list(table.frame) == ["", *HEADER]
    assert table.frame.to_numpy().tolist() == texts(rows)
    assert "row names" in table.notes[0]
    assert not table.problems


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        (lambda row: [*row, ""], 0),
        (lambda row: [*row, "seen"], 3),
        (lambda row: [*row[:3], 5, *row[3:]], 3),
        (lambda row: [row[0], " John", *row[1:]], 3),
    ],
    ids=["trailing separator", "missing last header", "decimal comma", "comma in a name"],
)
def test_other_long_rows_are_not_row_names(read, change, refused):
    table = read(text([HEADER, *(change([number, *row[1:]]) for number, row in enumerate(patients(3), 1))]))
    assert table.frame["id"].tolist() == ["1", "2", "3"]
    assert len(table.problems) == refused


@pytest.mark.parametrize(
    ("lines", "headers"),
    [
        (["G1,G2", "S1,0.5,1.5", "S2,0.7,1.1"], ["", "G1", "G2"]),
        (["id,G1", "1,S1,1.5", "2,S2,1.1"], ["", "id", "G1"]),
        (["sample,G1", "S1,0.5,1.5", "S2,0.7,1.1"], ["sample", "G1", ""]),
        (["G1,G2", "0.1,0.5,1.5", "0.2,0.7,1.1"], ["G1", "G2", ""]),
        (["G1,G2", "1,0.5,", "2,0.7,"], ["G1", "G2"]),
    ],
)
def test_row_names_among_markers(lines, headers):
    assert list(find_table("\n".join(lines).encode(), lambda row: 0).frame) == headers


@pytest.mark.parametrize("blank", ["separators", "styled", "empty text", "space", "inline"])
def test_empty_columns_out_to_xfd_do_not_count(read, blank):
    def edit(book, sheet):
        for row in range(701):
            if blank == "styled":
                sheet.write_blank(row, 16_383, None, book.add_format({"bold": True}))
            else:
                sheet.write_string(row, 16_383, " " if blank == "space" else "")

    rows = [HEADER, *patients(700)]
    content = text([row + [""] * 16_375 for row in rows]) if blank == "separators" else workbook(edit, List=rows)
    if blank == "styled":
        content = rewritten(content, SHEET, r'(<c r="XFD[^>]*)/>', r"\1></c>")
    if blank == "inline":
        content = rewritten(content, SHEET, r'(<c r="XFD\d+").*?</c>', r'\1 t="inlineStr"><is><t></t></is></c>')
    assert texts(read(content).frame.to_numpy()) == texts(patients(700))


def test_cells_without_places_are_held_to_the_limits():
    content = rewritten(workbook(List=[["x"] * 50, *[["x"]] * 50], Notes=[["x"] * 50] * 20), SHEET, r' r="\w+"', "")
    with pytest.raises(ErocError, match="limit of 3,000 cells"):
        find_table(content, lambda row: 0, limits=Limits(cells=3000))


@pytest.mark.parametrize("save", [text, lambda rows: workbook(List=rows)], ids=["text", "workbook"])
@pytest.mark.parametrize(
    "foot",
    [
        [["Total", "", "", "", "", 10, 135, "", ""]],
        [["", "Mean:", 62.5, "", "", 1.7, 22.5, "", ""], ["", "SD", 9.1, "", "", 1.6, 1.9, "", ""]],
        [[], ["Count", 6, 6, 6, 6, 6, 6, 6, 6], ["Median", "", 60, "", "", 2, 22, "", ""]],
        [["TOTAL (n=6)"]],
    ],
)
def test_labelled_totals_are_passed_over(read, save, foot):
    table = read(save([HEADER, *patients(6), *foot]))
    assert texts(table.frame.to_numpy()) == texts(patients(6))
    assert f"over {sum(map(bool, foot))} row" in table.notes[0]


def test_totals_are_known_by_their_formulas(read):
    foot = [["All", '=COUNTIF(B2:B7,"male")', "=AVERAGE(C$2:C$7)"], [""] * 5 + ["=SUM(F2:F7)", "=SUM(G2:G7)"]]
    content = workbook(List=[HEADER, *patients(6), *foot])
    content = rewritten(content, SHEET, r"<f>SUM\(F", '<f t="shared" ref="F9:G9" si="0">SUM(F')
    table = read(rewritten(content, SHEET, r"<f>SUM\(G2:G7\)</f>", '<f t="shared" si="0"/>'))
    assert table.frame.to_numpy().tolist() == patients(6)
    assert table.notes == ["Passed over 2 rows of totals or averages under the data."]


@pytest.mark.parametrize(
    "row",
    [
        ["Mean", "male", 60, "", "ypT3", 1, 22, "", ""],
        ["SD", "", 60, "", 3, 1, 22, "", ""],
        ["P9", "male", "=AVERAGE(C2:C7)", "", "ypT3", 1, 22, "", ""],
        ["P9", "", "", "", "", "=SUM(J8:K8)", "", "", ""],
    ],
)
def test_a_row_that_could_be_a_patient_is_kept(read, row):
    assert len(read(workbook(List=[HEADER, *patients(6), row])).frame) == 7


def test_a_total_gastrectomy_among_coded_patients_is_kept(read):
    rows = [["operation", "age", "ypt", "positive_nodes"], ["Partial", 50, 1, 0], ["Ivor Lewis", 70, 3, 4]]
    assert len(read(text([*rows, ["Total", 61, 2, 1]])).frame) == 3


def test_a_repeated_header_is_passed_over(read):
    again = ["\ufeffID", *map(str.upper, HEADER[1:])]
    table = read(text([HEADER, *patients(2), again, [*patients(1, 2)[0], "more"]]))
    assert table.frame.index.tolist() == [2, 3, 5]
    assert list(table.problems) == [2]
    assert table.notes == ["Passed over 1 row that repeated the header."]


def test_a_second_header_in_another_order_stops_the_reading(read):
    swapped = [*HEADER[:5], "nodes_examined", "positive_nodes", *HEADER[7:]]
    with pytest.raises(ErocError, match="Row 4 is a second header"):
        read(text([HEADER, *patients(2), swapped, *patients(2, 2)]))


@pytest.mark.parametrize(
    ("code", "value", "expected"),
    [
        ("0000000", 1232, "0001232"),
        ("000 000 0000", 123456789, "012 345 6789"),
        (r"000\-00", 1234567, "12345-67"),
        ('"H"0000', 12, "H0012"),
        (r"[$-809]\R\X00000_);[Red]0", 12, "RX00012"),
        ("00", 5, "05"),
        ("00", 4.5, 4.5),
        ("00", -1, -1),
        ("00.0", 5, 5),
        ("#,##0", 1032, 1032),
        ('000" days"', 32, 32),
        ("00%", 1, 1),
    ],
)
def test_an_identifier_is_kept_as_excel_shows_it(read, code, value, expected):
    def edit(book, sheet):
        sheet.write_number("A2", value, book.add_format({"num_format": code}))

    assert read(workbook(edit, List=[HEADER, *patients(2)])).frame["id"].tolist() == [expected, "P1"]


@pytest.mark.parametrize("markup", MARKUPS)
def test_hidden_rows_are_read_and_counted(read, markup):
    def edit(book, sheet):
        for row in (0, 2, 3):
            sheet.set_row(row, options={"hidden": True})

    table = read(rewritten(workbook(edit, List=[HEADER, *patients(4)]), SHEET, *MARKUPS[markup]))
    assert len(table.frame) == 4
    assert table.notes[0].startswith("Read 2 rows that the sheet hides")


FOREIGN = ["Nr", "Geschlecht", "Alter", "Lage", "Tiefe", "Befallen", "Entnommen", "Rand", "Grad"]
CODED = [[n % 2, n % 3, 50 + n, n % 4, n % 5, 20 + n, n % 2, n % 3] for n in range(8)]


@pytest.mark.parametrize(
    ("other", "rows"),
    [
        ([[*HEADER[:-1], "Diff"], *patients(8)], 8),
        ([HEADER, *patients(2, 1)], 2),
        ([FOREIGN[::-1], *(row[::-1] for row in patients(2))], 2),
        ([FOREIGN[1:], *CODED], 8),
        (patients(8), 8),
        (patients(1), 1),
    ],
    ids=["one header differs", "two unlike patients", "other headers", "other codes", "no header", "one bare row"],
)
def test_a_sheet_is_never_picked_when_another_could_hold_patients(read, other, rows):
    content = workbook(Old=other, Notes=[["Read me"]], New=[HEADER, *patients(12)])
    with pytest.raises(OpenQuestionsError) as raised:
        read(content)
    old, new = raised.value.questions[0].choices
    assert (old.entry.sheet, new.entry.sheet) == ("Old", "New")
    assert f"about {rows} row" in old.label
    assert raised.value.questions[0].cause == "More than one sheet could hold the patients."
    assert read(content, sheet="New").notes[0].startswith(f"The sheet 'Old' ({rows} row")


HARMLESS = {
    "notes": [["Audit of 2024"], ["Author", "A surgeon"], ["Version", 2]],
    "codebook": [["Field", "Type", "Min", "Max", "Required", "Form"], *([name, "text", 0, 9, 1, 1] for name in HEADER)],
    "codebook across": [HEADER, ["Study number", "male or female", "In years", *["As reported"] * 6]],
    "lookup": [HEADER[1:], ["male", 18, "GOJ", "ypT0", 0, 1, "R0", "well"], ["female", 100, "", "ypT1", "", "", "R1"]]
    + [["", "", "", f"ypT{n}"] for n in (2, 3, 4)],
    "coded lookup": [["sex", "code", "margin", "code"], ["male", 1, "R0", 0], ["female", 2, "R1", 1]],
    "pivot": [["Count of id"], ["sex", "R0", "R1", "Grand Total"], ["male", 4, 4, 8], ["female", 4, 0, 4]],
    "flat pivot": [["sex", "site", "grade", "Count of id"], ["male", "GOJ", "well", 3], ["male", "GOJ", "poor", 4]],
    "template": [HEADER],
    "numbered template": [HEADER, *([n] for n in range(20))],
    "empty": [],
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_sheet_without_patients_raises_nothing(read, kind):
    table = read(workbook(Other=HARMLESS[kind], List=[HEADER, *patients(12)]))
    assert (table.sheet, table.sheets, table.notes) == ("List", ["Other", "List"], [])


def test_a_hidden_sheet_of_patients_is_noted(read):
    def edit(book, sheet):
        book.worksheets()[1].hide()

    table = read(workbook(edit, List=[HEADER, *patients(3)], Archive=[HEADER, *patients(9)]))
    assert table.sheets == ["List"]
    assert table.notes == ["The hidden sheet 'Archive' (9 rows) could also hold patients, and was not read."]
