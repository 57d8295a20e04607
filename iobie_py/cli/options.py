"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal, TypedDict

from typer import Argument, Option

from iobie_py import document

Inputs = Annotated[list[Path], Argument(help="Files, folders, or - for standard input.")]
Corpus = Annotated[list[Path], Argument(help="Annotated files or folders.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write; - is standard output.")]
ModelFile = Annotated[
    Path | None,
    Option(
        "--model",
        "-m",
        help="A file written by `iobie train`.",
        show_default="the bundled English model",
    ),
]
Ontologies = Annotated[
    list[Path] | None, Option("--ontology", help="An ontology file; may be repeated.")
]
Given = Annotated[
    document.Given | None,
    Option(help="Take mention spans from the input; also their types; also their chains."),
]
Inference = Annotated[
    document.Inference | None,
    Option(
        help="Whether belief propagation over all tasks follows the rounds.",
        show_default="as the model was trained, else rounds",
    ),
]
Rounds = Annotated[int | None, Option(min=1, help="Stop after this round.")]
Features = Annotated[
    Path | None, Option(help="A TOML feature set, or `default`, `paper` or `singh`.")
]
Language = Annotated[
    str | None, Option("--lang", help="Language code. Only en has a bundled parser.")
]
Spacy = Annotated[str | None, Option(help="An installed spaCy pipeline to parse with.")]
Encoder = Annotated[
    str | None, Option(help="Also fine-tune this encoder: a Hugging Face name, or a folder.")
]
NoBase = Annotated[bool, Option("--no-base", help="Do not build on the bundled English model.")]
Seed = Annotated[int | None, Option(min=0, help="Decides the folds.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes to use.", show_default="every core")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Use this Dask cluster in place of --jobs.")
]
Format = Annotated[str | None, Option(help="The input's format, if not the recognised one.")]
Encoding = Annotated[str | None, Option(help="The input's encoding, if not UTF-8.")]
Coreference = Annotated[
    list[str] | None,
    Option(metavar="RELATION", help="A relation that means 'the same entity'; may be repeated."),
]
Drop = Annotated[
    list[str] | None,
    Option(metavar="TYPE", help="Leave out mentions or relations of this type; may be repeated."),
]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column or field that holds the text.")
]
To = Annotated[
    Literal[
        "turtle",
        "ntriples",
        "jsonld",
        "rdfxml",
        "jsonl",
        "html",
        "brat",
        "labelstudio",
        "conll2012",
        "conllu",
        "dygie",
        "docred",
    ]
    | None,
    Option(help="The output's format.", show_default="by extension, else turtle"),
]
Evidence = Annotated[
    Literal["none", "spans", "text"],
    Option(help="No evidence; each mention's words and offsets; also the whole text."),
]
Base = Annotated[str | None, Option(help="The IRI under which new IRIs are made.")]
Meta = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD",
        help="Carry this column or field into the RDF; may be repeated.",
        show_default="only Dublin Core",
    ),
]
NoMerge = Annotated[
    bool, Option("--no-merge", help="Give each document its own nodes for unlinked entities.")
]
Partial = Annotated[
    bool, Option("--partial", help="The corpus marks only some of the true mentions and relations.")
]
STANDARD_STREAM = Path("-")


class Reading(TypedDict):
    format: str | None
    encoding: str | None
    coreference: list[str]
    text_column: str | None


def reading(
    format: str | None, encoding: str | None, coreference: list[str] | None, text_column: str | None
) -> Reading:
    """The options of every command that reads documents, as keywords of the API."""
    return Reading(
        format=format, encoding=encoding, coreference=coreference or [], text_column=text_column
    )
