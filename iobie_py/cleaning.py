"""Text without what a reader would not take for part of a word, with offsets into the original."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regex

from iobie_py.arrays import Ints

_BLOCK_TAGS = "blockquote|dd|div|dl|dt|h[1-6]|hr|li|ol|p|pre|table|tbody|td|th|thead|tr|ul"
_INLINE_TAGS = """a|abbr|b|big|body|center|cite|code|del|em|font|html|i|img|ins|mark|nobr|q|ref|s
    |small|span|strike|strong|sub|sup|time|tt|u|wbr"""
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*+\s*/?"""
_NOISE = regex.compile(
    rf"""
      \x1b\[[0-?]*+[ -/]*+[@-~] | \x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\) | \x1b\([0-~]  # terminals
    | <(?i: /?(?:(?P<block>{_BLOCK_TAGS})|(?P<line>br)|{_INLINE_TAGS}){_ATTRIBUTES}
          | /[a-z][\w:-]*+ )>
    | \xad\r?\n[ ]*  # a word hyphenated at the end of a line
    | [\x00-\x08\x0e-\x1b\x7f]
    # Joiners are part of the spelling in these scripts.
    | (?<![\p{{Arabic}}\u0900-\u0dff])[\u200c\u200d]
    | [\p{{Default_Ignorable_Code_Point}}--[\u200c\u200d]]
    """,
    regex.VERBOSE | regex.V1,
)
# The older pictographs, such as the trade mark sign and arrows, are ordinary symbols in text.
_EMOJI = regex.compile(
    r"[[\p{Extended_Pictographic}--[\x00-\u21ff\u25a0-\u25ff]]"
    r"\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3]+",
    regex.V1,
)
_DECOMPOSED = regex.compile(r"\w[\p{M}\u1160-\u11ff]+")
_SUSPECT = regex.compile(r"[^\t\n\r -;=-~\xa0-\xac\xae-\u02ff\u2010-\u2029]")


@dataclass(frozen=True)
class CleanText:
    """`start` and `end`, of shape (characters,), say where each character is in the original."""

    text: str
    start: Ints
    end: Ints

    @classmethod
    def of(cls, text: str) -> "CleanText":
        """Drop terminal codes, stray tags, invisible characters and emoji; compose accents."""
        place = np.arange(len(text) + 1)
        clean = cls(text, place[:-1], place[1:])
        if not _SUSPECT.search(text):
            return clean
        clean = clean._sub(_NOISE, _line_breaks)._sub(_EMOJI, _word_break)
        return clean._sub(_DECOMPOSED, _composed)

    def _sub(
        self, pattern: regex.Pattern[str], replacement: Callable[[regex.Match[str]], str]
    ) -> "CleanText":
        """No replacement is longer than its match. Its last character stands for the rest."""
        kept, end = np.ones(len(self.text), bool), self.end.copy()

        def replaced(match: regex.Match[str]) -> str:
            new = replacement(match)
            kept[match.start() + len(new) : match.end()] = False
            if new:
                end[match.start() + len(new) - 1] = end[match.end() - 1]
            return new

        return CleanText(pattern.sub(replaced, self.text), self.start[kept], end[kept])


def clean_name(text: str) -> str:
    """A slice of a document as the model reads it, on one line; as it is if that leaves nothing."""
    clean = CleanText.of(text).text if _SUSPECT.search(text) else text
    return " ".join(clean.split() or text.split())


def _line_breaks(match: regex.Match[str]) -> str:
    return "\n\n" if match["block"] else "\n" if match["line"] else ""


def _word_break(match: regex.Match[str]) -> str:
    before, after = (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    return " " if before.strip() and after.isalnum() else ""


def _composed(match: regex.Match[str]) -> str:
    return min(unicodedata.normalize("NFC", match[0]), match[0], key=len)
