"""Finds the empty values that made a template stop."""

from collections.abc import Iterator
from typing import Any

from quota_lint.model.origin import Key
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.actions import Actions
from quota_lint.render.helm.chart import split_source
from quota_lint.render.helm.failure import POSITION, lacks_a_value
from quota_lint.render.helm.outline import EACH, ValuePath
from quota_lint.render.helm.output import Installation

_MESSAGE = regex(r"execution error at \([^)]*\): (.+)")


def missing_values(error: str, installation: Installation, actions: Actions) -> list[tuple[Key, ...]]:
    """The paths of the values that the failing line reads or is guarded by, and that are not set."""
    positions = POSITION.findall(error)
    found = installation.scope.template(positions[0][0]) if positions and lacks_a_value(error) else None
    if not found:
        return []
    lines = [(*file, int(line)) for source, line in positions[-1:] if (file := installation.chart.template(source))]
    if message := _MESSAGE.search(error):  # Helm names only the outermost template, and the message may be a helper's
        refusals = (*actions.containing("required"), *actions.containing("fail"))
        lines += [(each.chart, each.file, each.line) for each in refusals if message[1] in each.strings]
    outline = installation.templates.outline
    references = [each for chart, name, line in lines for each in outline(chart, name).reads.get(line, ())]
    fields = (each[each.index("Values") + 1 :] for each in references if "Values" in each[:-1])
    aliases, values = split_source(positions[0][0])[0], found[0].values
    return list(dict.fromkeys((*aliases, *path) for each in fields for path in _empty(values, each)))


def _empty(value: Any, fields: ValuePath) -> Iterator[tuple[Key, ...]]:
    if not fields:
        yield from [()] if value is None or value == "" else ()
    elif fields[0] == EACH and isinstance(value, Map):
        yield from ((key, *path) for key, inner in value.items() for path in _empty(inner, fields[1:]))
    elif fields[0] not in (EACH, "") and not isinstance(value, Seq | str | int | float):
        yield from ((fields[0], *path) for path in _empty((value or {}).get(fields[0]), fields[1:]))
