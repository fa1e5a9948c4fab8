"""Splits text into YAML documents and checks their syntax, without building any value."""

import re
from functools import lru_cache
from typing import Any, cast

from ruamel.yaml.error import MarkedYAMLError, YAMLError

from quota_lint.model import limits
from quota_lint.model.errors import InputError
from quota_lint.model.origin import Key, Origin, Place, Written
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq, type_name
from quota_lint.source.builder import Builder, transplant
from quota_lint.source.identity import Identity, plain_identity
from quota_lint.source.layout import Entry, Layout, Span
from quota_lint.source.parser import Positions, parse
from quota_lint.source.scalars import Dialect

_SEPARATOR = regex(r"\n---(?=[\s#]|$)")
_DIRECTIVE = regex(r"^%YAML .*", re.MULTILINE)
_JSON_OBJECT = regex(r'\s*+\{\s*+"')
_NEXT_JSON_OBJECT = regex(r'\}\s*+(?<=\n)(?=\{\s*+")')
_UNREAD = object()
_SHORT = 1000  # characters
_QUICK_TO_READ = 20_000
_MANY_BRACKETS = 8000
_DEEP = regex(rf"(?:[\[{{][^\[\]{{}}]*+){{{limits.NESTING}}}")
_MANY_STEPS = 200_000_000


class Parsed:
    """What has been worked out from one text. Environments are often copies of each other, as are two revisions."""

    __slots__ = ("entries", "identity", "is_valid", "layout", "value")

    def __init__(self) -> None:
        self.is_valid = False
        self.identity: object = _UNREAD
        self.value: Map | Seq | None = None  # the first such document's own, which like any is never changed
        self.layout: Layout | None = None  # far larger than the text, so kept only where that is slow to read again
        self.entries: dict[tuple[int, Key | None], Entry] = {}  # those that have been located


_recent_layout = lru_cache(maxsize=256)(Layout)  # a layout refers to no document, so this keeps no run alive


class Document:
    """One YAML document of a file. Subclasses say where text that is not in a file of its own stands."""

    __slots__ = ("_known", "_value", "dialect", "first_line", "path", "text")

    is_rendered = False  # a template printed it, so its text is in no file

    def __init__(self, path: str, text: str, first_line: int, dialect: Dialect, parsed: Parsed | None = None) -> None:
        self.path = path
        self.text = text
        self.first_line = first_line
        self.dialect = dialect
        self._value: Any = _UNREAD
        self._known = parsed or Parsed()

    @property
    def value(self) -> Any:
        """The document's value, or None if it is empty. Raises InputError."""
        if self._value is _UNREAD:
            model = self._known.value
            try:
                self._value = parse(self.text, self._build) if model is None else transplant(model, self)
            except (YAMLError, UnicodeError) as error:
                raise self._syntax_error(error) from None
        return self._value

    def _build(self, parser: Any) -> Any:
        builder = Builder(parser.get_event, self, self.dialect)
        if type(value := builder.build()) in (Map, Seq) and builder.is_tree:
            self._known.value = value
        return value

    @property
    def identity(self) -> Identity | None:
        """The identity of the object in this document, if it can be had without building the value."""
        if self._known.identity is _UNREAD:
            self._known.identity = plain_identity(self.text)
        return cast("Identity | None", self._known.identity)

    def check_syntax(self) -> None:
        if self._known.is_valid:
            return
        if len(self.text) > _SHORT and _may_be_slow(self.text):
            _ = self.value  # the builder stops at the limit on nesting
        try:
            parse(self.text, lambda parser: parser.raw_parse())
        except YAMLError as error:
            raise self._syntax_error(error) from None
        self._known.is_valid = True

    def locate(self, node: int, key: Key | None) -> Written:
        known = self._known
        if (node, key) not in known.entries:
            layout = known.layout or _recent_layout(self.text)
            known.layout = layout if len(self.text) > _QUICK_TO_READ else None
            known.entries[node, key] = (key is not None and layout.entry(node, key)) or layout.holder(node)
        return self.written(known.entries[node, key])

    def written(self, entry: Entry) -> Written:
        editable = self._place(entry.value) if entry.value and entry.value.end is not None else None
        return Written(self._place(entry.span), entry.text, entry.style, editable, block=self._block(entry))

    def _block(self, entry: Entry) -> Place | None:
        if entry.style != "|" or entry.value is None or not entry.text.strip():
            return None
        start = entry.value.line + 1
        offset, content = next((number, line) for number, line in enumerate(entry.text.split("\n")) if line)
        line = "".join(self.text.split("\n", start + offset + 1)[start + offset : start + offset + 1])
        return self._place(Span(start, len(line) - len(content), None)) if line.endswith(content) else None

    def _place(self, span: Span) -> Place:
        end = max(span.end or 0, span.column + 1)
        return Place(self.path, self.first_line + span.line, span.column + 1, end + 1)

    def _syntax_error(self, error: YAMLError | UnicodeError) -> InputError:
        # libyaml's own words never quote the text, so no Secret can leak through them.
        if isinstance(error, MarkedYAMLError):
            unclosed = error.context_mark and ("simple key" in error.context or "quoted" in error.context)
            mark = error.context_mark if unclosed else error.problem_mark
            problem = " ".join(filter(None, (error.problem, error.context)))
            offset = mark.index
            if self.text.startswith("\t", offset):
                problem = "found a tab where only spaces are allowed"
        else:
            problem = str(getattr(error, "reason", "unreadable text"))
            offset = self.text.find(chr(max(getattr(error, "character", 0), 0)))
        line, column = Positions(self.text).at(max(offset, 0))
        span = Span(min(line, self.text.rstrip().count("\n")), column, None)
        return InputError(f"not valid YAML: {problem}", Origin.at(self.written(Entry(span)).place))


class EmbeddedDocument(Document):
    """YAML held in a string, such as an inline patch. In a `|` block its lines are the file's own."""

    __slots__ = ("_host",)

    def __init__(self, host: Origin, text: str, first_line: int, dialect: Dialect) -> None:
        super().__init__(host.path, text, first_line, dialect)
        self._host = host

    def written(self, entry: Entry) -> Written:
        inner, outer = super().written(entry), self._host.written
        if outer.block is None:
            return inner._replace(place=outer.place, editable=None, via=outer.via, block=None)
        lines, columns = outer.block.line - 1, outer.block.column - 1

        def moved(place: Place | None) -> Place | None:
            return place and Place(outer.place.path, place.line + lines, place.column + columns, place.end + columns)

        return inner._replace(
            place=moved(inner.place) or outer.place, editable=moved(inner.editable), block=moved(inner.block)
        )


def _may_be_slow(text: str) -> bool:
    """Whether text may take libyaml long: for each item, it looks at every bracket that is open."""
    brackets = text.count("[") + text.count("{")
    if brackets <= limits.NESTING:
        return False
    is_deep = brackets > _SHORT and _DEEP.search(text) is not None
    return is_deep or brackets > _MANY_BRACKETS or brackets * text.count(",") > _MANY_STEPS


def split_documents(text: str) -> list[tuple[str, int]]:
    """Each document's text and the number of its first line."""
    if "%" in text and "%YAML" in text:  # one character is found much faster than five
        text = _DIRECTIVE.sub("", text)
    if "\ufeff" in text:  # files that were joined with `cat` each bring their byte-order mark
        text = text.replace("---\n\ufeff", "---\n")
    parts = _cut(text, [separator.start() + 1 for separator in _SEPARATOR.finditer(text)])
    # Kubernetes tools cut a file at `---` before any parser sees it, so they take a comment that touches it.
    return [(f"--- {part[3:]}" if part.startswith("---#") else part, line) for part, line in parts]


def split_stream(text: str) -> list[tuple[str, int]]:
    """Like `split_documents`, for kubectl, which also takes one JSON object after another, as `jq` prints them."""
    if not _JSON_OBJECT.match(text) or _SEPARATOR.search(text):
        return split_documents(text)
    return _cut(text.rstrip(), [found.end() for found in _NEXT_JSON_OBJECT.finditer(text)])


def _cut(text: str, offsets: list[int]) -> list[tuple[str, int]]:
    parts, start, line = [], 0, 1
    for end in offsets:
        parts.append((text[start:end], line))
        start, line = end, line + text.count("\n", start, end)
    parts.append((text[start:], line))
    return parts


def embedded_documents(text: str, host: Origin, dialect: Dialect) -> list[Document]:
    """The documents in a string that was written at `host`."""
    return [EmbeddedDocument(host, part, line, dialect) for part, line in split_documents(text)]


def first_map(documents: list[Document], name: str, origin: Origin) -> Map:
    """The first value in the documents, which must be a map. With none, an empty one at `origin`."""
    for document in documents:
        if type(document.value) is Map:
            return document.value
        if document.value is not None:
            raise InputError(f"{name} must hold a map, not {type_name(document.value)}", Origin(document))
    return Map.of(origin)
