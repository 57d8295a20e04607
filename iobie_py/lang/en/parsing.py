"""The bundled parser, the chunk grammar, and what tells headings from prose."""

import re

from iobie_py.lang.en.headlines import in_sentence_case, is_present_verb
from iobie_py.lang.en.homographs import HOMOGRAPHS
from iobie_py.lang.parsing import Parsing

_CHUNKS = r"""
NP: {<PDT>?<DT|PRP\$>?<CD|JJ.*|NN.*|HYPH>*<NN.*|CD>}
    {<PRP>}
VP: {<MD>?<RB>*<VB.*>+<RP>?}
PP: {<IN|TO>}
"""

PARSING = Parsing(
    pipeline="data/en_slim",
    whole_ending=r"\dm",  # "5m", like "5bn"; a lone "m" misleads the tagger
    chunk_grammar=_CHUNKS,
    homographs=HOMOGRAPHS,
    in_sentence_case=in_sentence_case,
    is_headline_verb=is_present_verb,
    # Headlines leave out auxiliaries and pronouns, and seldom end in a past tense.
    not_in_headings=re.compile(
        r"\b(?:was|were|had|has|have|been|[Ss]?[Hh]e|who|which)\b|\b[a-z]+ed$"
    ),
    clause_start=re.compile(r"(?:[A-Z]\S* )+(?:is|are|was|were|has|have|had|will|said|[a-z]+ed)\b"),
    always_capitalised=("I", "May", "Will"),
    frequent_words=re.compile(
        r"\b(?:[Tt]he|and|that|with|from|this|which|were|have|been|his|[Ss]he)\b"
    ),
)
