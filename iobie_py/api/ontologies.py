"""Write an ontology from a corpus, and check one."""

from collections.abc import Iterable

from msgspec.structs import replace

from iobie_py import knowledge
from iobie_py.batching import identified
from iobie_py.document import Document
from iobie_py.formats.files import Input
from iobie_py.knowledge.loading.iris import DEFAULT_BASE
from iobie_py.model import Model, load
from iobie_py.parallel import Jobs
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tasks.open_relations.rules import as_rules
from iobie_py.training.trainer import annotated


def derive_ontology(
    documents: Iterable[Document],
    *,
    rules: bool = False,
    base: str | None = None,
    lang: str = "en",
    spacy: str | None = None,
) -> str:
    """Turtle with a term for each label of an annotated corpus; with `rules`, also the triggers,
    cues and property chains that it bears out."""
    corpus = annotated(documents)
    turtle = knowledge.derive_ontology(corpus, base or DEFAULT_BASE)
    if rules:
        turtle += knowledge.propose_rules(corpus, Preprocessor(lang, spacy)(corpus))
    return turtle


def mine_patterns(documents: Iterable[str | Document], model: Model, *, jobs: Jobs = 1) -> str:
    """The documents' open patterns, with their type signatures, as rules in Turtle."""
    miner = model.pattern_miner()
    for found in model.open_statements(documents, model.options(open=True), jobs):
        miner.count(found)
    return as_rules(miner)


def check_ontology(
    *files: Input,
    corpus: Iterable[str | Document] = (),
    model: Model | None = None,
    lang: str = "en",
    spacy: str | None = None,
) -> knowledge.OntologyReport:
    """Everything that is amiss in the files, and each rule's hits in `corpus`.

    In raw text, `model` or the bundled one finds the mentions that triggers join.
    """
    documents = list(identified(corpus))
    raw = [document for document in documents if "mentions" not in document.layers]
    model = model or (load() if lang == "en" else None)
    if raw and model:
        found = model.extract(raw)
        by_id = {d.id: replace(d, layers=[], relations=[], claims=[]) for d in found}
        documents = [by_id.get(document.id, document) for document in documents]
    known = model.knowledge if model else None
    return knowledge.check(files, documents or None, Preprocessor(lang, spacy), known)
