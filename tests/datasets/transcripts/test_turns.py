"""Meeting transcripts and tables of turns keep who spoke, on which channel and when."""

import io
import zipfile

import pytest

from earmark.errors import InputError
from tests.support.transcript_files import only, texts, words


def turns(path):
    return [(each.speaker, each.start, each.end, each.estimated, each.text) for each in only(path).segments]


@pytest.mark.parametrize(
    "content",
    [
        "Ann Lee   0:02\nGood\nday.\n\nbo   0:05\nHi there.",
        "Ann Lee 0:02\nGood day.\nbo 0:05\nHi there.",
        "[Ann Lee] 00:00:02\nGood day.\n[bo] 00:00:05\nHi there.",
        "Ann Lee (0:02): Good day.\nbo (0:05): Hi there.",
    ],
)
def test_a_turn_lasts_until_the_next_at_most(write, content):
    assert turns(write("a.txt", content)) == [
        ("Ann Lee", 2, 5, True, "Good day."),
        ("bo", 5, 7.25, True, "Hi there."),
    ]


def test_stated_ends_are_kept_and_a_speaker_holds_until_the_next(write):
    content = "[00:01.5 --> 00:03.0] Ann: One.\n[00:04.0 --> 00:05.0] Two.\n[00:06.0 --> 00:07.0] Bo: Three."
    assert turns(write("a.txt", content)) == [
        ("Ann", 1.5, 3, False, "One."),
        ("Ann", 4, 5, False, "Two."),
        ("Bo", 6, 7, False, "Three."),
    ]


@pytest.mark.parametrize("heading", ["[{}] 14:02:0{}", "{}  14:02:0{}", "{} 14:0{}"])
def test_times_of_day_are_no_offsets_and_names_may_be_in_lower_case(write, heading):
    names = ["Ann Lee", "bo", "Ann Lee", "cy"]
    content = "".join(f"{heading.format(name, n)}\nLine {n}.\n\n" for n, name in enumerate(names))
    assert turns(write("a.txt", content)) == [
        (name, None, None, False, f"Line {n}.") for n, name in enumerate(names)
    ]


def test_markdown_marks_are_not_speech(write):
    content = (
        "May 3, 2026\n\n## **Sync \\- Transcript**\n\n### **00:00:00**\n\n"
        "**Ann Lee:** Well\\! Go.\n\n**Bo:** Yes.\n\n"
        "### **00:05:00**\n\n**Ann Lee:** Done.\n\n### **Transcription ended after 00:05:09**\n\n"
        "*This\xa0 editable transcript was computer generated and might contain errors.*\n"
    )
    assert [turn[:3] + turn[4:] for turn in turns(write("a.md", content))] == [
        ("Ann Lee", 0, 300, "Well! Go."),
        ("Bo", 0, 300, "Yes."),
        ("Ann Lee", 300, 301.25, "Done."),
    ]


@pytest.mark.parametrize("first", ["", "id"])
def test_a_table_sorted_by_speaker_is_read_in_time_order(write, first):
    rows = [f"{first},speaker,start,end,text", "1,Ann,0,2,a", "2,Ann,6,8,c", "3,Bo,3,5,b"]
    table = write("d/call.csv", "\n".join(row if first else row.partition(",")[2] for row in rows))
    assert turns(table.parent) == [
        ("Ann", 0, 2, False, "a"),
        ("Bo", 3, 5, False, "b"),
        ("Ann", 6, 8, False, "c"),
    ]


def test_a_table_keeps_channels_and_units(write):
    text = only(write("a.csv", "Channel,start_ms,duration_ms,text\nR,1500,500,b\nL,0,900,a\n"))
    assert [(s.channel, s.start, s.end, s.text) for s in text.segments] == [
        ("L", 0, 0.9, "a"),
        ("R", 1.5, 2, "b"),
    ]
    assert turns(write("whisper.tsv", "start\tend\ttext\n0\t900\ta\n"))[0][1:3] == (0, 0.9)
    assert turns(write("typed.tsv", "start\tend\ttext\n0\t9\ta\n"))[0][1:3] == (0, 9)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("start,text\n0,a\n4,b\n0,c\n3,d", "line 4: its times start again"),
        ("speaker,start,text\nAnn,soon,a\nAnn,late,c\nBo,noon,b", "line 2: is sorted by speaker"),
    ],
)
def test_turns_whose_order_is_unclear_are_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        words(write("a.csv", content))


def workbook(**sheets):
    def cell(value):
        if isinstance(value, bytes):
            return value.decode()
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    numbered = list(enumerate(sheets, 1))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="s{n}"/>' for n, name in numbered)
        archive.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        )
        links = "".join(
            f'<Relationship Id="s{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>'
            for n, _ in numbered
        )
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book = f'<Relationship Id="b" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 9, 20))
        archive.writestr("xl/styles.xml", f"<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>")
        archive.writestr("_rels/.rels", f"<Relationships>{book}</Relationships>")
        for n, name in numbered:
            rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in sheets[name])
            archive.writestr(
                f"xl/worksheets/{n}.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            )
    return packed.getvalue()


def test_a_workbook_is_a_table(write):
    rows = [[7, 'well; "yes",\nno'], [8, 42]]
    expected = {"7": 'well; "yes", no', "8": "42"}
    assert texts(write("a.xlsx", workbook(Bare=rows, Empty=[]))) == expected
    headed = [["Our calls"], [], ["ID", "Text"], *rows]
    assert texts(write("a.xlsx", workbook(About=[["made", "in May"]], Calls=headed))) == expected
    with pytest.raises(InputError, match=r"several sheets .*: May, June"):
        texts(write("a.xlsx", workbook(May=headed, June=headed)))
    with pytest.raises(InputError, match="not a workbook"):
        texts(write("a.xlsx", "id,text"))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ('s="1"><v>0.5</v>', "0.5"),
        ('s="1"><v>1</v>', "1"),
        ('s="2"><v>0.4375</v>', "10:30:00"),
        ('t="e"><f>-yes</f><v>#NAME?</v>', "#NAME?"),
    ],
)
def test_a_text_that_excel_converted_is_refused(write, read, cell, value):
    row = ["a", f'<c r="B2" {cell}</c>'.encode(), 5]
    content = workbook(Calls=[["id", "text", "noise"], row])
    with pytest.raises(InputError, match=r"line 2: Excel has turned .*--reference-format table"):
        read(content, "a.xlsx")
    assert read(content, "a.xlsx", format="table").text == value
    assert read(workbook(Calls=[["id", "noise", "text"], row]), "a.xlsx").text == "5"
