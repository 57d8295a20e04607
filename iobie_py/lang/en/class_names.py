"""The usual names of classes, in ontologies and in corpora."""

from iobie_py.lang.class_names import ClassNames

_THINGS = "agent animal company facility human location organisation organization person place"
_VALUES = """amount cardinal date duration money num number ordinal percent price quantity time
    value year"""

CLASS_NAMES = ClassNames(
    person_labels=("person", "per", "peop", "people", "human", "q5"),
    not_only_persons=("agent",),
    things=tuple(_THINGS.split()),
    values=tuple(_VALUES.split()),
)
