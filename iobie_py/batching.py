"""From the documents that a user passes to checked batches."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from itertools import chain, count

from iobie_py.document import Document
from iobie_py.errors import CorpusError
from iobie_py.formats import checked
from iobie_py.lang import language_of
from iobie_py.preprocess.language_check import foreign_language

_BATCH_CHARACTERS = 200_000


def check_given(documents: Iterable[Document], given: bool) -> None:
    for document in documents if given else ():
        if "mentions" not in document.layers:
            problem = f"the document {document.id!r} has no annotated mentions to take as given"
            raise CorpusError(problem, "leave out --given, or use an annotated file")


def identified(documents: Iterable[str | Document]) -> Iterator[Document]:
    """Valid documents with distinct ids; one without an id is named after its text."""
    seen: set[str] = set()
    for item in documents:
        document = checked(Document(text=item) if isinstance(item, str) else item)
        if not document.id:
            name = "text-" + sha256(document.text.encode()).hexdigest()[:16]
            names = chain([name], (f"{name}-{copy}" for copy in count(2)))
            document.id = next(name for name in names if name not in seen)
        if document.id in seen:
            raise CorpusError(f"two documents have the id {document.id!r}", "give each its own")
        seen.add(document.id)
        yield document


def batches(documents: Iterable[str | Document], language: str) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in identified(documents):
        check_language(document, language)
        batch.append(document)
        size += len(document.text) + 20  # so that empty documents fill a batch too
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def check_language(document: Document, language: str) -> None:
    expected = language_of(language)
    if found := foreign_language(document.text, expected):
        raise CorpusError(
            f"the document {document.id!r} is not in {expected.name} (it may be {found!r})",
            f"translate it, or use a model trained with --lang {found}",
        )


def usable(
    documents: Iterable[Document],
    language: str,
    given: bool,
    leave_out: Callable[[CorpusError], None],
) -> Iterator[Document]:
    """The documents that are in the model's language, and have what is to be given."""
    none_yet = True
    for document in documents:
        try:
            check_language(document, language)
            check_given([document], given)
        except CorpusError as error:
            leave_out(error)
        else:
            none_yet = False
            yield document
    if none_yet:  # an empty result must not replace an earlier one
        problem = "no document has annotations to take as given" if given else "no document is left"
        raise CorpusError(problem, "mend those named above")
