"""Rendered objects, whole. Given the boundary's path, each value comes with the line that set it."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from _ruamel_yaml import CEmitter
from ruamel.yaml import events

from quota_lint.config.project import shown_path
from quota_lint.model.objects import Object
from quota_lint.model.origin import Key, Origin
from quota_lint.model.values import Map, Seq
from quota_lint.report.escaping import printable
from quota_lint.source.layout import Layout
from quota_lint.source.scalars import Dialect, as_text, resolve

_NO_WRAPPING = 1 << 30


def as_json(objects: Sequence[Object], root: str | None = None) -> str:
    bodies: list[Any] = [each.body for each in objects]
    if root:
        show = _shower(root)
        bodies = [
            {"object": body, "origins": {pointer: show(holder.origin(key)) for pointer, holder, key in _leaves(body)}}
            for body in bodies
        ]
    return json.dumps(bodies, indent=2, ensure_ascii=False) + "\n"


def as_yaml(objects: Sequence[Object], root: str | None = None) -> str:
    texts = [dump_yaml(each.body) for each in objects]
    if root:
        show = _shower(root)
        texts = [_annotated(text, each.body, show) for text, each in zip(texts, objects, strict=True)]
    return "---\n".join(texts)


def dump_yaml(value: Any) -> str:
    """Block YAML that both kubectl and kustomize read back as `value`."""
    stream = io.StringIO()
    emitter = CEmitter(stream, allow_unicode=True, width=_NO_WRAPPING)
    opening = [events.StreamStartEvent(), events.DocumentStartEvent(explicit=False)]
    for event in (*opening, *_events(value), events.DocumentEndEvent(explicit=False), events.StreamEndEvent()):
        emitter.emit(event)
    return stream.getvalue()


def _events(value: Any) -> Iterator[events.Event]:
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, None, True, flow_style=False)
        for key, item in value.items():
            yield _scalar(key)
            yield from _events(item)
        yield events.MappingEndEvent()
    elif isinstance(value, list):
        yield events.SequenceStartEvent(None, None, True, flow_style=False)
        for item in value:
            yield from _events(item)
        yield events.SequenceEndEvent()
    else:
        yield _scalar(value)


def _scalar(value: Any) -> events.Event:
    style = None
    if isinstance(value, str):
        style = "|" if "\n" in value else None if _reads_as_text(value) else '"'
    return events.ScalarEvent(None, None, (True, True), as_text(value), style=style)


def _reads_as_text(text: str) -> bool:
    try:
        return text != "<<" and all(resolve(text, dialect) == text for dialect in Dialect)
    except ValueError:
        return False


def _shower(root: str) -> Callable[[Origin], str]:
    shown = cache(partial(shown_path, root=root))
    return lambda origin: f"{shown(origin.place.path)}:{origin.place.line}"


def _children(holder: Map | Seq) -> Iterator[tuple[Any, Any]]:
    return iter(holder.items()) if isinstance(holder, Map) else enumerate(holder)


def _leaves(holder: Map | Seq, prefix: str = "") -> Iterator[tuple[str, Any, Key]]:
    for key, value in _children(holder):
        pointer = f"{prefix}/{str(key).replace('~', '~0').replace('/', '~1')}"
        if isinstance(value, Map | Seq):
            yield from _leaves(value, pointer)
        else:
            yield pointer, holder, key


def _collections(holder: Map | Seq) -> Iterator[Map | Seq]:
    yield holder
    for _, value in _children(holder):
        if isinstance(value, Map | Seq):
            yield from _collections(value)


def _annotated(text: str, body: Map, show: Callable[[Origin], str]) -> str:
    lines, layout = text.split("\n"), Layout(text)
    for node, holder in enumerate(_collections(body)):
        for key, _ in _children(holder):
            entry = layout.entry(node, key)
            if entry and entry.value and (entry.value.end is not None or entry.style == "|"):
                lines[entry.value.line] += f"  # {printable(show(holder.origin(key)))}"
    return "\n".join(lines)
