"""What preprocessing needs: a parser, repairs of its input and output, and cues to line breaks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol


class TaggedWord(Protocol):
    """The fields of a lexeme that a language's functions read."""

    @property
    def lower(self) -> str: ...
    @property
    def lemma(self) -> str: ...
    @property
    def last_part(self) -> str: ...
    @property
    def case(self) -> str: ...
    @property
    def tag(self) -> str: ...
    @property
    def pos(self) -> str: ...


@dataclass(frozen=True)
class Homographs:
    """Finds the verbs that the tagger took for nouns.

    `is_homograph` and the tag lists shortlist tokens. `stand_ins` gets a sentence and the positions
    of its shortlisted tokens, and returns an unambiguous verb for each position that needs one.
    """

    is_homograph: Callable[[TaggedWord], bool]
    stand_ins: Callable[[Sequence[TaggedWord], list[int]], dict[int, str]]
    opens_object: tuple[str, ...]  # the tags that may follow the verb
    opens_name: tuple[str, ...]
    likely: tuple[str, ...]  # a token with such a tag needs a name on one side; others, on both
    verb_tags: tuple[str, ...]


@dataclass(frozen=True)
class Parsing:
    """The defaults are those of a language that has no folder."""

    pipeline: str | None = None  # the bundled spaCy pipeline, as a path inside the package
    whole_ending: str | None = None  # a pattern for the end of words that keep their suffix
    chunk_grammar: str = "NP: {<NN.*>+}"  # for NLTK's RegexpParser
    homographs: Homographs | None = None
    # A document's blocks at the same lengths, with title-case headlines in sentence case.
    in_sentence_case: Callable[[list[str]], list[str]] = list
    is_headline_verb: Callable[[str], bool] = lambda lower: False
    not_in_headings: re.Pattern[str] | None = None
    clause_start: re.Pattern[str] | None = None  # a named subject and its verb
    always_capitalised: tuple[str, ...] = ()  # stop words whose capital need not open a sentence
    # Words of which prose has one in every 150 characters, and other languages' prose has not.
    # Without them, documents are not checked for their language.
    frequent_words: re.Pattern[str] | None = None
