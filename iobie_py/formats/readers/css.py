"""The elements that a page hides, by their attributes or by its own style sheets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse")}
_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->")
_UP_TO_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_DECLARATION = re.compile(r"(?i)(?:^|;)\s*+(display|visibility)\s*:\s*([\w-]+)\s*(!\s*important)?")
_SELECTOR = re.compile(r"(?:[^,()]|\([^()]*\))++")
_EVERY_SCREEN = re.compile(r"(?i)@media\s+(screen|all)|@layer\b.*")
_INLINE = 1_000_000  # above the specificity of any selector


class _Rule(NamedTuple):
    priority: tuple[bool, int, int]
    """Importance, specificity and position: the highest wins."""
    selector: str
    property: str
    hides: bool


def hidden_elements(page: Any) -> list[Any]:
    """Never the whole body, which pages hide only until their scripts have run."""
    rules = sorted([_Rule((False, 0, -1), "[hidden]", "display", True), *_sheet_rules(page)])
    candidates = [
        (element, rule)
        for rule in rules
        if rule.hides
        for element in _selected(page, rule.selector)
    ]
    for element in page.query_selector_all("[style]"):
        candidates += [(element, rule) for rule in _inline_rules(element) if rule.hides]
    showing = [rule for rule in rules if not rule.hides]
    return [
        element
        for element, rule in candidates
        if element.tag not in ("html", "body") and not _overridden(rule, element, showing)
    ]


def _overridden(rule: _Rule, element: Any, showing: list[_Rule]) -> bool:
    for other in (*_inline_rules(element), *showing):
        if other.priority > rule.priority and other.property == rule.property and not other.hides:
            with suppress(ValueError):
                if element.matches(other.selector):
                    return True
    return False


def _selected(page: Any, selector: str) -> Any:
    with suppress(ValueError):  # a browser also passes over a selector that it does not know
        return page.query_selector_all(selector)
    return ()


def _inline_rules(element: Any) -> Iterator[_Rule]:
    return _rules("*", element.getattr("style") or "", _INLINE, 0)


def _sheet_rules(page: Any) -> Iterator[_Rule]:
    """A rule that holds only on some screens can show an element, but not hide it."""
    sheets = page.query_selector_all("style:not([media=print], noscript style)")
    css = _COMMENT.sub("", "".join(sheet.text_content for sheet in sheets))
    preludes: list[str] = []
    for position, (text, brace) in enumerate(_UP_TO_BRACE.findall(css)):
        if brace == "{":
            preludes.append(text.rpartition(";")[2].strip())
        elif preludes:
            selectors = preludes.pop()
            for selector in _SELECTOR.findall(selectors) if _DECLARATION.search(text) else ():
                for rule in _rules(selector.strip(), text, _specificity(selector), position):
                    if not rule.hides or all(map(_EVERY_SCREEN.fullmatch, preludes)):
                        yield rule


def _rules(selector: str, declarations: str, specificity: int, position: int) -> Iterator[_Rule]:
    found = _DECLARATION.findall(declarations.lower())
    last = {(name, bool(important)): value for name, value, important in found}
    for (name, important), value in last.items():
        yield _Rule((important, specificity, position), selector, name, (name, value) in _HIDING)


def _specificity(selector: str) -> int:
    classes, tags = (len(re.findall(p, selector)) for p in (r"[.\[:]", r"(?:^|[\s>+~])[A-Za-z]"))
    return 10_000 * selector.count("#") + 100 * classes + tags
