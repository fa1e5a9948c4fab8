"""The baseline file, which lists the findings that a repository has accepted for now."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quota_lint.config.loading import config_quantity
from quota_lint.config.project import Project
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Severity
from quota_lint.model.prose import suggestion
from quota_lint.model.quantity import Quantity, show_quantity
from quota_lint.model.values import Map
from quota_lint.source.tree import join

BASELINE_NAME = ".quota-lint-baseline.json"
VERSION = 1


class FaultKey(NamedTuple):
    """What a fault is about. It holds no line and no amount, so it outlasts edits. Any field may be empty."""

    cluster: str
    namespace: str
    rule: str
    object: str
    path: str  # only for a fault that has no object
    topic: str


class BaselineEntry(NamedTuple):
    """One accepted fault, or all those of one quota that is too small."""

    subject: FaultKey
    severity: Severity
    keys: Sequence[str]
    short: Mapping[str, Mapping[str, Quantity]]  # by key and level, how much the quota lacks


class Baseline(NamedTuple):
    paths: list[str]  # those that were linted for it
    entries: list[BaselineEntry]


def baseline_path(project: Project) -> str:
    return join(project.config.folder, BASELINE_NAME)


def load_baseline(project: Project) -> Baseline | None:
    """The project's baseline, if it has one. Raises InputError."""
    tree = project.reader.tree
    if not tree.type_of(path := baseline_path(project)):
        return None
    try:
        return _baseline(project.reader.settings(tree.real(path)))
    except InputError as error:
        advice = "repair it, or delete it and run `quota-lint baseline`"
        raise InputError(f"cannot read the baseline: {error.message}; {advice}", error.origin) from None


def dump_baseline(baseline: Baseline) -> str:
    """A baseline's text: sorted, with an entry on each line, so that a diff shows just what came or went."""
    entries = sorted((each.subject, _json(_fields(each))) for each in baseline.entries)
    lines = ",".join(f"\n    {line}" for _, line in entries) + "\n  " * bool(entries)
    return f'{{\n  "version": {VERSION},\n  "paths": {_json(sorted(baseline.paths))},\n  "findings": [{lines}]\n}}\n'


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fields(entry: BaselineEntry) -> dict[str, object]:
    short = {
        key: {level: show_quantity(amount, key) for level, amount in sorted(levels.items())}
        for key, levels in sorted(entry.short.items())
    }
    fields = {**entry.subject._asdict(), "severity": str(entry.severity), "keys": sorted(entry.keys), "short": short}
    return {name: value for name, value in fields.items() if value}


def _baseline(written: Map) -> Baseline:
    if (version := written.count("version")) != VERSION:
        problem = f"it has version {version}" if version else "it has no `version`"
        raise InputError(f"{problem}, and this quota-lint reads version {VERSION}", written.origin("version"))
    _refuse_unknown_keys(written, ("version", "paths", "findings"))
    return Baseline(written.texts("paths"), list(map(_entry, written.maps("findings"))))


def _entry(written: Map) -> BaselineEntry:
    _refuse_unknown_keys(written, (*FaultKey._fields, "severity", "keys", "short"))
    if (severity := written.text("severity")) not in map(str, Severity):
        raise InputError("`severity` must be error, warning or note", written.origin("severity"))
    levels = {key: written.map("short", key) for key in written.map("short")}
    short = {key: {level: config_quantity(each, level) for level in each} for key, each in levels.items()}
    return BaselineEntry(
        FaultKey(*map(written.text, FaultKey._fields)), Severity.named(severity), written.texts("keys"), short
    )


def _refuse_unknown_keys(written: Map, known: Sequence[str]) -> None:
    for key in written:
        if key not in known:
            raise InputError(f"unknown key `{key}`{suggestion(key, known)}", written.origin(key))
