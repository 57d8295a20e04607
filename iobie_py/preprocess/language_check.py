"""Tell prose in another language from prose in the expected one, lists of names and jargon."""

import regex

from iobie_py.lang import Language

_SAMPLE = 1500  # characters, from each of a text's start, middle and end
_FREQUENT_EVERY = 150  # characters; prose has a frequent word about every 50
_QUOTATION = regex.compile(r'"[^"]*"|“[^“”]*”')
_PHRASE = regex.compile(r"[^,;:|\t\n()]+")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|[\p{L}\p{M}]+")
_SENTENCE_END = regex.compile(r"[\p{L}\p{M}\d][.!?](?:\s|$)|[。؟।]|\p{Thai}")
_FEWEST_WORDS, _SHORTEST_PHRASE = 12, 5


def foreign_language(text: str, expected: Language) -> str | None:
    """The code of the text's language, if most of it is prose in another than the expected."""
    if (frequent := expected.parsing.frequent_words) is None:
        return None
    if len(text) > 3 * _SAMPLE:
        text = "\n".join([text[:_SAMPLE], text[len(text) // 2 :][:_SAMPLE], text[-_SAMPLE:]])
    if len(frequent.findall(text)) * _FREQUENT_EVERY >= len(text):
        return None
    text = _QUOTATION.sub(",", text)
    prose = [word for phrase in _PHRASE.findall(text) for word in _prose_words(phrase)]
    if len(prose) < max(_FEWEST_WORDS, len(_WORD.findall(text)) / 2):
        return None
    if not _SENTENCE_END.search(text):
        return None
    # Its model takes a moment to load, so it is imported only here.
    import py3langid  # type: ignore[import-untyped]

    ranked = py3langid.rank(" ".join(word for word in prose if not word[0].isupper()))
    scores = dict(ranked)
    # Jargon is nearly as likely in the expected language as in any other.
    return str(ranked[0][0]) if scores[expected.code] < 1.15 * ranked[0][1] else None


def _prose_words(phrase: str) -> list[str]:
    words: list[str] = _WORD.findall(phrase)
    common = sum(not word[0].isupper() for word in words)
    return words if len(words) >= _SHORTEST_PHRASE and 3 * common > len(words) else []
