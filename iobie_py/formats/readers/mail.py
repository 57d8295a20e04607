"""E-mail: a message's body is a document, in a file of its own or in an mbox."""

import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parseaddr, parsedate_tz
from itertools import chain, pairwise

import webencodings  # type: ignore[import-untyped]

from iobie_py.document import Document
from iobie_py.formats import checks
from iobie_py.formats.readers.html import visible_text
from iobie_py.formats.source import Found, Source

_HEADER = re.compile(rb"[!-9;-~]+:")
_ESCAPED_FROM = re.compile(rb"\A>(?=>*From )")
_HEADERS = re.compile(r"(From .*\n)?([!-9;-~]+:.*\n([ \t].*\n)*+)+")
_TRANSPORT_HEADER = re.compile(r"(?im)^(mime-version|message-id|received):")
_SOFT_BREAK = re.compile(r"(?m)(?<!^--) \n(?![\n>])")


def resembles(head: str) -> bool:
    """A memo also starts with "From:", but only mail has an envelope or transport headers."""
    headers = _HEADERS.match(re.sub("\r\n?", "\n", head))
    return bool(headers and (headers[1] or _TRANSPORT_HEADER.search(headers[0])))


def read(source: Source) -> Iterator[Found]:
    return source.each(_messages(source), lambda located: _document(*located, source))


def _messages(source: Source) -> Iterator[tuple[int | None, bytes]]:
    """Each message, with its line if the file is an mbox. `mailbox` reads no pipes and no gzip."""
    start, message = None, bytearray()
    lines = pairwise(chain(source.byte_lines(), [b""]))
    for number, (line, following) in enumerate(lines, start=1):
        if line.startswith(b"From ") and _HEADER.match(following) and (start or not message):
            if message:
                yield start, bytes(message)
            start, message = number, bytearray()
        elif message or line.strip():
            message += (_ESCAPED_FROM.sub(b"", line) if start else line).rstrip(b"\r\n") + b"\n"
            if len(message) > checks.MAX_FILE:
                raise source.too_large("a message", checks.MAX_FILE, "bytes")
    if message:
        yield start, bytes(message)


def _document(line: int | None, data: bytes, source: Source) -> Found:
    try:
        message = message_from_bytes(data, policy=policy.compat32)
        if not message.keys():
            fix = "save the message with its headers, or read it with --format text"
            raise source.error(line, "this is no e-mail: it starts with no header", fix)
        text = "\n\n".join(filter(None, _texts(message, source, line)))
    except RecursionError:
        raise source.too_deep() from None
    return Found(line, Document(text=text, meta=_meta(message, source, line)))


def _texts(part: Message, source: Source, line: int | None) -> Iterator[str]:
    """The body's parts, with one of each set of alternatives."""
    kind = part.get_content_type()
    if kind.startswith("multipart/") and part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind == "multipart/alternative":  # the plainest comes first
            texts = ("\n\n".join(_texts(child, source, line)) for child in children)
            yield next(filter(str.strip, texts), "")
        else:
            for child in children:
                yield from _texts(child, source, line)
    elif kind.startswith("multipart/"):
        fix = "save the whole message again"
        raise source.error(line, "the message lacks the boundary between its parts", fix)
    elif kind not in ("text/plain", "text/html") or _is_attachment(part):
        source.settings.skipped["e-mail attachments"] += 1
    elif kind == "text/html":
        yield visible_text(_body(part, source, line), source, line)
    else:
        text = re.sub("\r\n?", "\n", _body(part, source, line))
        if str(part.get_param("format")).lower() == "flowed":  # RFC 3676
            space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = _SOFT_BREAK.sub(space, re.sub("(?m)^ ", "", text))
        yield text.strip()


def _is_attachment(part: Message) -> bool:
    return part.get_content_disposition() == "attachment" or bool(part.get_filename())


def _body(part: Message, source: Source, line: int | None) -> str:
    quoted = str(part["content-transfer-encoding"]).strip().lower() == "quoted-printable"
    if quoted:
        del part["content-transfer-encoding"]
    data = part.get_payload(decode=True)
    if any("Base64Length" in type(defect).__name__ for defect in part.defects):
        raise source.error(line, "the base64 text is cut short", "save the whole message again")
    assert isinstance(data, bytes)  # only a multipart has none
    if quoted:  # RFC 2045 has a decoder drop the padding at a line's end, which Python's keeps
        data = quopri.decodestring(b"\n".join(map(bytes.rstrip, data.split(b"\n"))))
    return _decoded(data, part.get_content_charset(), source, line)


def _decoded(data: bytes, charset: str | None, source: Source, line: int | None) -> str:
    """Mail programs write "us-ascii" where they know no better, so it declares nothing."""
    if charset in (None, "", "us-ascii", "unknown-8bit"):
        try:
            return data.decode(source.byte_encoding)
        except UnicodeError:
            raise source.undecodable(line) from None
    try:
        return str(webencodings.decode(data, charset, "strict")[0])
    except (UnicodeError, LookupError):
        problem = f"the message declares the charset {charset!r}, but cannot be read in it"
        raise source.error(line, problem, "correct the charset in its header") from None


def _meta(message: Message, source: Source, line: int | None) -> dict[str, str]:
    """Addresses, recipients and routing are private, and stay out."""
    raw = {name.lower(): value for name, value in message.raw_items()}
    subject, sender, sent = (
        _decoded(raw.get(name, "").encode("ascii", "surrogateescape"), None, source, line)
        for name in ("subject", "from", "date")
    )
    name = _unstructured(parseaddr(sender)[0])
    meta = {"title": _unstructured(subject), "creator": "" if "@" in name else name}
    if undecoded := [key for key, value in meta.items() if "\ufffd" in value]:
        source.settings.skipped["e-mail headers that are not in their charset"] += len(undecoded)
    with suppress(ValueError, OverflowError):
        if parts := parsedate_tz(sent):
            meta["date"] = date(*parts[:3]).isoformat()
    return {key: value for key, value in meta.items() if value and key not in undecoded}


def _unstructured(header: str) -> str:
    """With its encoded words, such as =?utf-8?q?Zo=C3=AB?=, spelt out."""
    return " ".join(policy.default.header_factory("subject", " ".join(header.split())).split())
