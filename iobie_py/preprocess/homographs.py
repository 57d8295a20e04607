"""Repair verbs that the tagger takes for nouns, as in "Ada chairs Acme".

A clause that is left without a verb is parsed again, with an unmistakable verb in the noun's place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from iobie_py.lang.parsing import Homographs
from iobie_py.preprocess.lexemes import describe
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import Lexeme, TokenTable

_LONGEST_SENTENCE = 80  # tokens


def with_verbs_restored(nlp: Language, tokens: TokenTable, rules: Homographs) -> TokenTable:
    """The table with new tags and arcs for the sentences in which a verb was missed."""
    sentences = list(_sentences_to_repair(tokens, rules))
    if not sentences:
        return tokens
    lexeme, head, dep = tokens.lexeme.copy(), tokens.head.copy(), tokens.dep.copy()
    dep_numbers = {name: number for number, name in enumerate(tokens.dep_names)}
    described: list[tuple[Lexeme, list[int]]] = []
    docs = (_with_stand_ins(nlp, words, verbs) for _, words, verbs in sentences)
    for (first, words, verbs), doc in zip(sentences, nlp.pipe(docs), strict=True):
        if not all(doc[verb].tag_ in rules.verb_tags for verb in verbs):
            continue
        for token, word in zip(doc, words, strict=True):
            head[first + token.i] = first + token.head.i
            dep[first + token.i] = dep_numbers.setdefault(token.dep_, len(dep_numbers))
            if token.tag_ != word.tag:
                lexeme[first + token.i] = len(tokens.lexemes) + len(described)
                described.append(describe(tokens.language, word.word, token.tag_, token.pos_, ""))
    new_keys = np.array([row for _, row in described], np.uint64).reshape(-1, len(Lexeme._fields))
    return replace(
        tokens,
        head=head,
        dep=dep,
        dep_names=list(dep_numbers),
        lexeme=lexeme,
        lexemes=[*tokens.lexemes, *(entry for entry, _ in described)],
        lexeme_keys=np.vstack([tokens.lexeme_keys, new_keys]),
        _columns={},
    )


def _with_stand_ins(nlp: Language, words: Sequence[Lexeme], verbs: dict[int, str]) -> Doc:
    spellings = [verbs.get(place, word.word) for place, word in enumerate(words)]
    return Doc(nlp.vocab, words=spellings, sent_starts=[n == 0 for n in range(len(words))])


def _sentences_to_repair(
    tokens: TokenTable, rules: Homographs
) -> Iterator[tuple[int, list[Lexeme], dict[int, str]]]:
    """A sentence's first token, its words, and a stand-in for each noun that should be a verb."""
    tag = tokens["tag"]
    homograph = np.array(list(map(rules.is_homograph, tokens.lexemes)), bool)[tokens.lexeme]
    after_name = np.roll(among(tokens["case"], "title", "upper", "mixed"), 1)
    before_name = np.roll(among(tag, *rules.opens_name), -1)
    possible = homograph & np.roll(among(tag, *rules.opens_object), -1)
    possible &= np.where(
        among(tag, *rules.likely), after_name | before_name, after_name & before_name
    )
    possible &= ~tokens.opens_sentence & (tokens.index + 1 < tokens.sentence_end)
    possible &= tokens.sentence_end - tokens.sentence_start <= _LONGEST_SENTENCE
    for first in np.unique(tokens.sentence_start[possible]).tolist():
        end = tokens.sentence_end[first]
        words = [tokens.lexemes[row] for row in tokens.lexeme[first:end].tolist()]
        if verbs := rules.stand_ins(words, np.flatnonzero(possible[first:end]).tolist()):
            yield first, words, verbs
