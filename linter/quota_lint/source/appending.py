"""Adds entries to a list in a YAML file, in the style that the file has."""

import json
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, ScalarEvent

from quota_lint.model.origin import Place
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.source.editing import Edit, lines_of
from quota_lint.source.parser import parse
from quota_lint.source.reader import Reader

_AFTER_KEY = regex(r"""["']?[\w-]+["']? *:(?P<value>| +null| +~)(?: +#.*)? *""")


class NewItem(NamedTuple):
    value: object
    lines: Sequence[str]  # the same in block style, with no `- `


def appended(reader: Reader, holder: Map, key: str, items: Sequence[NewItem]) -> tuple[Edit, ...]:
    """The edits that end the list at `key` with the items; none if its layout is too unusual.

    `holder` is a map as its file has it. It need not have the key yet.
    """
    places = [holder.origin(each).place for each in holder]
    if places and (edit := _in_flow(reader, holder, key, items)):
        return (edit,)
    if not places or len({place.column for place in places}) > 1:
        return ()
    place, lines = holder.origin(key).place if key in holder else max(places), reader.parsed(lines_of, places[0].path)
    indent, line = place.column - 1, lines[place.line - 1]
    if line[:indent].strip():
        return ()
    end = _last_line(lines, place.line, indent)
    own, all_lines = lines[place.line : end] if key in holder else [], lines[min(places).line : end]
    margin = _list_indent(own, indent) if _list_indent(own, indent) is not None else _list_indent(all_lines, indent)
    block = "".join(
        f"\n{' ' * (indent + 2 if margin is None else margin)}{'  ' if number else '- '}{text}"
        for item in items
        for number, text in enumerate(item.lines)
    )
    if key not in holder:
        return (_insertion(place.path, lines, end, f"\n{' ' * indent}{key}:{block}"),)
    if not (found := _AFTER_KEY.fullmatch(line, indent)):
        return ()
    value = Place(place.path, place.line, found.start("value") + 1, found.end("value") + 1)
    if holder[key] and _list_indent(own, indent) is None:
        return ()
    emptied = [Edit(value, found["value"], "")] if found["value"] else []
    return (_insertion(place.path, lines, end, block), *emptied)


def _in_flow(reader: Reader, holder: Map, key: str, items: Sequence[NewItem]) -> Edit | None:
    """The edit for a list or a `holder` in flow style. It keeps JSON valid."""
    place = holder.origin(key).place if key in holder else min(holder.origin(each).place for each in holder)
    events = parse(reader.text(place.path), lambda parser: list(iter(parser.get_event, None)))
    starts = [(each.start_mark.line + 1, each.start_mark.column + 1, type(each)) for each in events]
    if (start := (place.line, place.column, ScalarEvent)) not in starts:
        return None
    at, new = starts.index(start), ", ".join(json.dumps(item.value) for item in items)
    lines = reader.parsed(lines_of, place.path)
    if key not in holder:
        old = lines[place.line - 1][place.column - 1]
        edit = Edit(place._replace(end=place.column + 1), old, f"{json.dumps(key)}: [{new}], {old}")
        return edit if getattr(events[at - 1], "flow_style", False) else None
    if not getattr(events[at + 1], "flow_style", False):
        return None
    steps = (isinstance(each, CollectionStartEvent) - isinstance(each, CollectionEndEvent) for each in events[at + 1 :])
    end = events[at + list(accumulate(steps)).index(0)].end_mark  # of the last item, or else of the `[`
    old = lines[end.line][end.column - 1]
    return Edit(Place(place.path, end.line + 1, end.column, end.column + 1), old, old + ", " * bool(holder[key]) + new)


def _last_line(lines: Sequence[str], start: int, indent: int) -> int:
    """The last line of the entry whose key is on line `start`, less trailing blank lines and outer comments."""
    end = start
    for number in range(start + 1, len(lines) + 1):
        content = lines[number - 1].lstrip(" ")
        depth = len(lines[number - 1]) - len(content)
        if content.strip() and (depth > indent or (depth == indent and _is_item(content))):
            end = number
        elif content.strip() and not content.startswith("#"):
            break
    return end


def _list_indent(lines: Sequence[str], indent: int) -> int | None:
    """The indent of the first list item, if it is near enough to be one of an entry at `indent`."""
    depths = (len(line) - len(line.lstrip(" ")) for line in lines if _is_item(line.lstrip(" ")))
    return next((depth for depth in depths if depth <= indent + 4), None)


def _is_item(content: str) -> bool:
    return content.rstrip() == "-" or content.startswith("- ")


def _insertion(path: str, lines: Sequence[str], line: int, text: str) -> Edit:
    column = len(lines[line - 1]) + 1
    return Edit(Place(path, line, column, column), "", text)
