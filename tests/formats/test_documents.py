"""Markdown, tables, PDF and DOCX."""

import gzip
import io
import re
import sys
from datetime import datetime
from pathlib import Path

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_BREAK
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from iobie_py.document import Mention
from iobie_py.errors import CorpusError
from iobie_py.formats import read, with_pages


def paragraphs(document):
    blocks = re.split(r"\n\s*\n|\r\r|\u2029", document.text)
    return [" ".join(block.split()) for block in blocks if block.strip()]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_markdown_keeps_its_words_where_they_are_in_the_file(samples, line_end):
    written = Path(samples("notes.md", "\n", line_end)).read_bytes().decode()
    (document,) = read("notes.md")
    assert paragraphs(document) == [
        "A move",
        "Zoë joined Acme Ltd . She left R& D !",
        "one item",
        "two items",
        *("Name", "Firm", "Bob", "Acme"),
    ]
    assert all(a == b or a.isspace() for a, b in zip(document.text, written, strict=True))
    assert document.meta == {"date": "2024-05-06", "title": "A move"}


def test_html_gives_its_author_and_date(save):
    save("a.html", '<meta name="author" content="Zoë"><meta name="DC.date" content="2024"><p>Hi')
    assert next(read("a.html")).meta == {"author": "Zoë", "date": "2024"}


def test_the_other_fields_of_a_json_document_are_its_metadata(save):
    save("a.jsonl", '{"body": "Hi", "title": "A move", "labels": [{}], "meta": {"desk": 7}}')
    assert next(read("a.jsonl", text_column="body")).meta == {"title": "A move", "desk": 7}


def test_a_row_is_a_document(samples, caplog):
    first, second = read("rows.csv")
    assert (first.id, first.text) == ("a", 'Zoë joined Acme, a firm.\nShe said "yes".')
    assert first.meta == {"Title": "A move", "date": "2024-05-06", "desk": "7"}
    assert (second.id, second.meta) == ("c", {})
    assert "rows without text (1)" in caplog.text


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", 'n;Text\r\n1;"""Hi"", she said; twice"\r\n;\r\n'),
        ("a.csv", 'sep=;\nn;text\n1;"""Hi"", she said; twice"'),
        ("a.csv", 'Export of May,\n\nn, text\n1, """Hi"", she said; twice"'),
        ("a.tsv", 'n\ttext\n1\t"Hi", she said; twice'),
        ("a.tsv", 'n\tbody\n1\t"""Hi"", she said; twice"'),
    ],
)
def test_tables_as_they_are_saved(save, name, content):
    (document,) = read(save(name, content))
    assert (document.text, document.meta) == ('"Hi", she said; twice', {"n": "1"})


def test_a_cell_may_be_a_whole_article(save):
    assert len(next(read(save("a.csv", "text\n" + "word " * 100_000))).text) == 500_000


@pytest.mark.parametrize(
    "content, message",
    [
        ("n,story\n1,Hi", r"(?s):1: no column.*'n,story'.*--text-column"),
        ("body,abstract\nHi,Ho", r"'body' or 'abstract'"),
        ("n,text\n1,Hi, she said", r":2: the row has 3 cell"),
        ('n,text\n1,Hi\n2,"Ho\n3,Ha', r":3: the table is malformed"),
    ],
)
def test_an_ambiguous_table_is_refused(save, content, message):
    with pytest.raises(CorpusError, match=message):
        list(read(save("a.csv", content)))


def test_a_folder_may_hold_a_table_that_is_no_corpus(save, caplog):
    save("in/a.txt")
    save("in/index.csv", "file,story\na.txt,Hi")
    assert [document.id for document in read("in")] == ["in/a.txt"]
    assert "index.csv, a table without a text column" in caplog.text
    assert len(list(read("in", text_column="Story"))) == 2


def test_pdf_has_paragraphs_pages_and_a_title(save, pdf_of):
    first = [(740, "A move"), (700, "Zoë joined the com-"), (686, "pany Rolls-"), (672, "Acme.")]
    data = pdf_of(first, [], [(700, "Bob stayed.")])
    (document,) = read(save("a.PDF.gz", gzip.compress(data)))
    assert paragraphs(document) == [
        "A move",
        "Zoë joined the company Rolls-Acme.",
        "Bob stayed.",
    ]
    assert document.meta == {"title": "A move", "date": "2024-05-06"}
    document.mentions = [Mention(at, at + 3) for at in map(document.text.index, ("Zoë", "Bob"))]
    assert [mention.page for mention in with_pages(document).mentions] == [1, 3]


def test_a_scan_or_a_damaged_pdf_is_refused(save, pdf_of):
    with pytest.raises(CorpusError, match="OCR"):
        list(read(save("a.pdf", pdf_of([]))))
    with pytest.raises(CorpusError, match="cannot be opened"):
        list(read(save("a.pdf", b"%PDF-1.4 and no more")))


def test_docx_reads_as_it_would_with_changes_accepted(save):
    file, stream = docx.Document(), io.BytesIO()
    file.core_properties.title, file.core_properties.author = "A move", ""
    file.core_properties.created = datetime(2024, 5, 6)
    paragraph = file.add_paragraph("Zoë joined ")._p
    for change, words in ("del", "Bolt"), ("ins", "Acme"):
        run = f"<w:r><w:t>{words}</w:t></w:r>"
        paragraph.append(parse_xml(f"<w:{change} {nsdecls('w')}>{run}</w:{change}>"))
    left, right = file.add_table(1, 2).rows[0].cells
    left.text, right.text = "Bob", "Cyd"
    note = f"<w:footnotes {nsdecls('w')}><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", note.encode())
    file.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    file.save(stream)
    save("in/~$a.docx", b"Word's lock file")
    save("in/a.docx", stream.getvalue())
    (document,) = read("in")
    assert paragraphs(document) == ["Zoë joined Acme", "Bob", "Cyd", "A note."]
    assert document.meta == {"title": "A move", "date": "2024-05-06"}
    with pytest.raises(CorpusError, match="no intact DOCX"):
        list(read(save("a.docx", stream.getvalue()[:-40])))


@pytest.mark.parametrize("name, library", [("a.pdf", "pypdfium2"), ("a.docx", "docx")])
def test_a_missing_extra_is_named(save, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(CorpusError, match=r"pip install '\.\[documents\]'"):
        list(read(save(name)))


def test_docx_breaks_separate_words(save):
    file = docx.Document()
    for kind in WD_BREAK.PAGE, WD_BREAK.COLUMN:
        run = file.add_paragraph().add_run("Ada")
        run.add_break(kind)
        run.add_text("Bob")
    file.save("a.docx")
    assert paragraphs(next(read("a.docx"))) == ["Ada", "Bob"] * 2


def test_hidden_text_of_a_docx_is_not_read(save):
    file = docx.Document()
    for name, kind in ("Secret", WD_STYLE_TYPE.CHARACTER), ("Draft", WD_STYLE_TYPE.PARAGRAPH):
        file.styles.add_style(name, kind).font.hidden = True
    file.styles.add_style("Later", WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Draft"]
    paragraph = file.add_paragraph("Ada")
    (run := paragraph.add_run(" direct")).font.hidden = True
    run._r.append(parse_xml(f'<w:footnoteReference {nsdecls("w")} w:id="2"/>'))
    paragraph.add_run(" styled", "Secret")
    file.add_paragraph("inherited ", "Later").add_run("Bob").font.hidden = False
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>noted</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode())
    file.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    file.save("a.docx")
    assert paragraphs(next(read("a.docx"))) == ["Ada", "Bob"]


@pytest.mark.parametrize(
    "content",
    [
        "# Ada\n1. Bob\n   - Cyd",
        "<table><tr><td>Ada</td><td><b>Bob</b></td></tr><tr><td>Cyd</td></tr></table>",
        "| Ada<br>Bob | Cyd |\n|---|---|",
    ],
)
def test_markdown_items_and_cells_are_separate(save, content):
    assert paragraphs(next(read(save("a.md", content)))) == ["Ada", "Bob", "Cyd"]


@pytest.mark.parametrize(
    "lines, expected",
    [
        (["• Ada", "Byron", "• Bob"], ["• Ada Byron", "• Bob"]),
        (["Staff", "1. Ada", "2. Bob"], ["Staff", "1. Ada", "2. Bob"]),
        (["Ada) Tj 150 0 Td (Acme", "Bob) Tj 150 0 Td (Bolt"], ["Ada", "Acme", "Bob", "Bolt"]),
        ([") Tj /F 15 Tf (Staff", "Ada joined", "Acme."], ["Staff", "Ada joined Acme."]),
        (["Ada", "- a poet - joined", "Acme."], ["Ada - a poet - joined Acme."]),
    ],
)
def test_pdf_items_cells_and_headings_are_separate(save, pdf_of, lines, expected):
    data = pdf_of([(700 - 15 * number, line) for number, line in enumerate(lines)])
    assert paragraphs(next(read(save("a.pdf", data)))) == expected
