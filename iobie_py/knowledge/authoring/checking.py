"""The report of `iobie ontology check`."""

from collections.abc import Iterable, Sequence
from os import PathLike

from msgspec import Struct

from iobie_py.document import Document
from iobie_py.errors import OntologyError
from iobie_py.knowledge.authoring.coverage import unproducible
from iobie_py.knowledge.authoring.derive import corpus_labels
from iobie_py.knowledge.authoring.lint import lint
from iobie_py.knowledge.authoring.trial import Gold, RuleScore, is_annotated, score_rules
from iobie_py.knowledge.knowledge import Knowledge
from iobie_py.knowledge.loading.files import OntologyFile, combine, read_ontology
from iobie_py.knowledge.loading.findings import Finding
from iobie_py.preprocess.parsing import Preprocessor


class Report(Struct):
    """`findings` has the errors first. `scores` is empty unless there was a corpus."""

    findings: list[Finding]
    scores: list[RuleScore]

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)


def check(
    files: Iterable[OntologyFile | str | PathLike[str]],
    documents: Sequence[Document] | None = None,
    preprocessor: Preprocessor | None = None,
    model: Knowledge | None = None,
) -> Report:
    """Find everything that is amiss, rather than stop at the first fault.

    An annotated corpus, or else the `model` that the files will join, says which terms are found
    without any rule.
    """
    findings, readable = [], []
    for file in files:
        try:
            readable.append(file if isinstance(file, OntologyFile) else read_ontology(file))
        except OntologyError as error:
            findings.append(Finding.of(error))
    knowledge = Knowledge(readable, *corpus_labels(documents or []), strict=False)
    warnings = list(lint(knowledge))
    wanted = {
        label for side in corpus_labels(filter(is_annotated, documents or [])) for label in side
    }
    if model and not wanted:
        knowledge = _joined(model, readable)
    own = {position for position, file in enumerate(knowledge.files) if file in readable}
    findings += [*knowledge.findings, *warnings]
    if wanted or model:
        findings += unproducible(knowledge, own)
    if unmapped := [label for label in knowledge.schema.unmapped if label in wanted]:
        problem = f"no term stands for these corpus labels: {', '.join(unmapped)}"
        fix = f'add `iobie:corpusLabel "{unmapped[0]}"` to the term that it means, and so on'
        findings.append(Finding("warning", problem, fix))
    scores = []
    if documents:
        try:
            tokens = (preprocessor or Preprocessor())(documents)
            scores = score_rules(knowledge, Gold(documents, tokens))
            scores = [score for score in scores if score.rule.source in own]
        except OntologyError as error:
            findings.append(Finding.of(error))
    return Report(sorted(findings, key=lambda finding: finding.severity), scores)


def _joined(model: Knowledge, files: list[OntologyFile]) -> Knowledge:
    schema = model.schema
    return Knowledge(
        combine(model.files, files),
        schema.classes[: model.trained_classes],
        schema.properties[: model.trained_properties],
        [schema.properties[label] for label in model.trained_qualifiers],
        strict=False,
    )
