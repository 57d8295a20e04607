"""Web pages and e-mail."""

import gzip
from email.message import EmailMessage

import pytest

from iobie_py import read
from iobie_py.errors import CorpusError

MENU = (
    '<ul><li><a href="/w">World</a><li><a href="/o">Obituaries</a><li><a href="/m">Money</a></ul>'
)
STORY = '<h1>A move</h1><p>Zoë joined <a href="/acme">Acme</a> in May.<p>World trade grew.'


@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{MENU}</nav><article>{STORY}</article><footer>Privacy Notice</footer>",
        f'<div id="menu">{MENU}</div><div>{STORY}</div><div class="footer">Privacy Notice</div>',
        f'<script src="a.js"></script>{MENU}<main>{STORY}</main><aside>Most read</aside>',
    ],
)
def test_a_site_s_page_is_its_main_text_with_its_links(save, page):
    (document,) = read(save("a.html", page))
    assert document.text == "A move\n\nZoë joined Acme in May.\n\nWorld trade grew."
    assert [document.text[m.start : m.end] for m in document.mentions] == ["Acme"]
    assert [entity.link for entity in document.entities] == ["/acme"]
    assert "Obituaries" in next(read("a.html", format="html-whole")).text


@pytest.mark.parametrize(
    "page, text",
    [
        (f"<h1>Desks</h1>{MENU}<aside>New</aside>", "Desks|World|Obituaries|Money|New"),
        ("<nav>Nothing else</nav>", "Nothing else"),
        ("<table><tr><th>Ada<td>Bob<tr><td>Cyd</table><dl><dt>Di<dd>Ed</dl>", "Ada|Bob|Cyd|Di|Ed"),
        ("<pre>Ada\nBob</pre>", "Ada\nBob"),
        ('<head><title/><script type="x"/></head><p>Ada<br/>Bob', "Ada\nBob"),
    ],
)
def test_a_plain_page_keeps_all_its_text_in_separate_blocks(save, page, text):
    assert next(read(save("a.html", page))).text == text.replace("|", "\n\n")


@pytest.mark.parametrize(
    "markup, shown",
    [
        ("<p hidden>Bob<div></div>", False),
        ('<p style="color: red; VISIBILITY: hidden">Bob', False),
        ("<dialog>Bob</dialog>", False),
        (
            "<style>/* a */ i, .x { display: none } p { display: block }</style><p class=x>Bob",
            False,
        ),
        ("<style>#x{display:none!important}</style><p id=x style='display:block'>Bob", False),
        ("<style>.x{display:none}.x.y{display:block}</style><p class='x y'>Bob", True),
        ("<style>.x{display:none}</style><p class=x style='display:block'>Bob", True),
        ("<style>@media print{.x{display:none}}</style><p class=x>Bob", True),
        ("<style>body, p::after, p:-odd(, {display:none}</style><p>Bob", True),
    ],
)
def test_hidden_html_is_not_read(save, markup, shown):
    (document,) = read(save("a.html", f"<p>Ada</p>{markup}"))
    assert document.text.split() == ["Ada", "Bob"][: 1 + shown]


def test_a_site_s_page_of_bottomless_markup_is_refused(save):
    with pytest.raises(CorpusError, match="limit of 1,000 levels"):
        list(read(save("a.html", "<nav></nav>" + "<div>" * 2000 + "Hi")))


BODY = "Zoë Dorrell works for Norvale Energy Services, " + "a firm that she likes, " * 4 + "a lot."


def message(body=BODY, **options):
    mail = EmailMessage()
    mail["From"], mail["To"] = "Zoë Dorrell <zoe@example.org>", "Bob Ray <bob@example.org>"
    mail["Subject"], mail["Date"] = "Zoë’s move", "Mon, 6 May 2024 23:00:00 -0500"
    mail.set_content(body, **options)
    return mail


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("cte", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("name, line_end", [("a.eml", b"\r\n"), ("17", b"\n")])
def test_an_email_is_its_body_without_addresses(save, charset, cte, name, line_end):
    data = bytes(message(charset=charset, cte=cte)).replace(b"\n", line_end)
    (document,) = read(save(name, data))
    assert document.text == BODY
    assert document.meta == {"title": "Zoë’s move", "creator": "Zoë Dorrell", "date": "2024-05-06"}


def test_one_alternative_is_read_and_attachments_are_counted(save, caplog):
    mail = message()
    mail.add_alternative("<p>The same again", subtype="html")
    mail.add_attachment("Salaries", filename="pay.txt")
    mail.add_attachment(b"%PDF-", maintype="application", subtype="pdf")
    assert [document.text for document in read(save("a.eml", bytes(mail)))] == [BODY]
    assert "e-mail attachments (2)" in caplog.text


def test_an_email_may_be_html_or_flowed_text(save):
    mail = message('<p style="display:none">Preview<p>Zoë<p>Bob', subtype="html")
    assert next(read(save("a.eml", bytes(mail)))).text == "Zoë\n\nBob"
    mail = message("Norvale \nEnergy\n-- \nZoë", params={"format": "flowed"})
    assert next(read(save("a.eml", bytes(mail)))).text == "Norvale Energy\n-- \nZoë"


@pytest.mark.parametrize("name, pack", [("a.mbox.gz", gzip.compress), ("Inbox", bytes)])
def test_an_mbox_holds_many_messages_and_a_bad_one_costs_only_itself(save, name, pack):
    bodies = [b">From here on.\nFrom there too.", b"caf\xe9", b"Bye."]
    head = b"From a@example.org Mon May  6 12:00:00 2024\nFrom: a@example.org\n\n"
    save(name, pack(b"".join(head + body + b"\n\n" for body in bodies)))
    errors = []
    documents = list(read(name, on_error=errors.append))
    assert [(d.text, d.meta) for d in documents] == [
        ("From here on.\nFrom there too.", {}),
        ("Bye.", {}),
    ]
    assert [(error.line, "--encoding" in error.fix) for error in errors] == [(7, True)]
    assert [document.text for document in read(name, encoding="cp1252")][1] == "café"


def test_a_memo_is_no_email(save):
    memo = "From: Ada\nTo: Bob\n\nHello."
    assert next(read(save("a.txt", memo))).text == memo


def test_a_header_that_is_not_in_its_charset_is_left_out(save, caplog):
    (document,) = read(save("a.eml", "Subject: =?utf-8?q?caf=E9?=\n\nHello."))
    assert document.meta == {}
    assert "headers that are not in their charset (1)" in caplog.text


def test_quoted_printable_lines_may_be_padded(save):
    save("a.eml", "Content-Transfer-Encoding: quoted-printable\n\nZo=C3=AB joined Ac= \nme Ltd, é")
    assert next(read("a.eml")).text == "Zoë joined Acme Ltd, é"
