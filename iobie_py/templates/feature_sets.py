"""Read a feature set from TOML, and check its templates against the registered functions."""

import re
import tomllib
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from iobie_py.config import CrfSettings, FeatureSet, expand
from iobie_py.errors import SettingsError
from iobie_py.templates.paths import entries
from iobie_py.templates.registry import load_plugins

BUNDLED_SETS = "default", "paper", "singh"


def read_feature_set(source: str | PathLike[str] = "default") -> FeatureSet:
    """Read a TOML file, or a bundled set by its name."""
    try:
        feature_set = msgspec.convert(_tables(Path(source), ()), FeatureSet)
        check_templates(feature_set)
    except msgspec.ValidationError as error:
        fix = 'correct the setting, or start the file with extends = "default" to inherit it'
        raise SettingsError(str(error), fix, source) from None
    except SettingsError as error:
        raise SettingsError(error.problem, error.fix, error.path or source, error.line) from None
    return feature_set


def _tables(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if str(path) in BUNDLED_SETS:
        path = Path(str(files("iobie_py.features") / f"{path}.toml"))
    if path.resolve() in children:
        raise SettingsError("this feature set extends itself", "change `extends`", path)
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        fix = f"name a TOML file, or one of the bundled sets: {', '.join(BUNDLED_SETS)}"
        raise SettingsError(f"cannot be read: {error.strerror}", fix, path) from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        fix = "correct the file so that it is TOML in UTF-8"
        raise SettingsError(str(error), fix, path, int(line[1]) if line else None) from None
    if "extends" not in tables:
        return tables
    base = Path(str(tables.pop("extends")))
    inherited = _tables(path.parent / base if base.suffix else base, (*children, path.resolve()))
    return _merged(inherited, tables)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        name: _merged(base[name], value)
        if isinstance(value, dict) and isinstance(base.get(name), dict)
        else value
        for name, value in changes.items()
    }


def check_templates(feature_set: FeatureSet) -> None:
    """Raise a SettingsError unless every template is well formed and registered."""
    load_plugins()
    for task in feature_set.tasks():
        if unknown := set(task.later or ()) - set(task.features):
            raise SettingsError(f"`later` names no family: {', '.join(unknown)}", "correct it")
        for template in task.used():
            list(entries(task.level, template))


def round_templates(settings: CrfSettings, *, iterative: bool) -> list[str]:
    """Those of the first round, or of a later one."""
    chosen = settings.later if iterative and settings.later is not None else settings.features
    written = (template for family in chosen for template in settings.features.get(family, ()))
    return [
        template
        for template in dict.fromkeys(t for pattern in written for t in expand(pattern))
        if iterative or not any(entry.iterative for entry in entries(settings.level, template))
    ]
