"""The copy operations of an ArtifactGenerator, and the `include` of a GitRepository."""

import re
from collections.abc import Callable, Iterator
from posixpath import basename

from quota_lint.deploy.deployers.flux.artifacts import Artifact, Copies
from quota_lint.deploy.deployers.flux.patterns import matched_depths
from quota_lint.deploy.repositories import from_top
from quota_lint.deploy.rewriting import rewritten
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.source.tree import join, lineage, parent

Open = Callable[[Map, str], Artifact]  # takes a reference to a source, and a path that is sought in it

_LOCATION = re.compile(r"@([\w-]+)/(.*)")
_WILD = re.compile(r"[*?\[{]")
_CAPTURE = re.compile(r"(?<!\$)\{(\w+)\}")


def with_includes(own: Artifact, includes: list[Map], open_source: Open) -> Copies:
    """A GitRepository's own files, and those that it takes from others."""
    copies = Copies()
    _copy(copies, own, ".", ".")
    for entry in includes:
        reference = entry.map("repository").fork().put("kind", "GitRepository", entry.origin())
        start, target = from_top(entry.text("fromPath")), from_top(entry.text("toPath") or reference.text("name"))
        try:
            _copy(copies, open_source(reference, start), start, target)
        except OutOfReachError as error:
            copies.unknown.append((target, error.gap))
    return copies


def artifacts_of(generator: Map, open_source: Open) -> Iterator[tuple[str, Map]]:
    """The name and definition of each artifact. With a `pathPattern`, they are repeated for each folder it matches."""
    for captured in _captures(generator, open_source) if generator.text("pathPattern") else [{}]:

        def fill(text: str, origin: Origin, captured: dict[str, str] = captured) -> tuple[str, Origin]:
            return _CAPTURE.sub(lambda found: captured.get(found[1], found[0]), text), origin

        for template in generator.maps("artifacts"):
            definition = rewritten(template, "{", fill)
            yield definition.text("name").lower(), definition


def _captures(generator: Map, open_source: Open) -> Iterator[dict[str, str]]:
    reference, pattern = _source_of(generator, generator, "pathPattern")
    parts, start = pattern.split("/"), _fixed_part(pattern)
    if any(len(_CAPTURE.findall(part)) > 1 for part in parts):
        message = "a pathPattern with two captures in one name is not evaluated"
        raise OutOfReachError(Gap(Cause.UNSUPPORTED_FIELD, message, generator.origin("pathPattern")))
    wildcards = _CAPTURE.sub("?*", pattern)
    files = (file.split("/")[:-1] for file, _ in open_source(reference, start).files(start))
    for names in dict.fromkeys(tuple(names[: len(parts)]) for names in files):
        if len(parts) in matched_depths(wildcards, names):
            found = ((_CAPTURE.search(part), name) for part, name in zip(parts, names, strict=True))
            yield {at[1]: name[at.start() : len(name) - len(at.string) + at.end()] for at, name in found if at}


def generated(generator: Map, definition: Map, open_source: Open) -> Copies:
    """The files of one artifact. Later operations overwrite earlier ones."""
    copies = Copies()
    for operation in definition.maps("copy"):
        alias, target = _location(operation, "to")
        if alias != "artifact":
            raise InputError("`to` must start with @artifact/", operation.origin("to"))
        try:
            _apply(copies, operation, *_source_of(generator, operation, "from"), target, open_source)
        except OutOfReachError as error:
            copies.unknown.append((target, error.gap))
    return copies


def _apply(copies: Copies, operation: Map, reference: Map, pattern: str, target: str, open_source: Open) -> None:
    origin, excluded = operation.origin("from"), operation.texts("exclude")
    if (strategy := operation.text("strategy") or "Overwrite") != "Overwrite":
        message = f"the copy strategy {strategy} is not evaluated"
        raise OutOfReachError(Gap(Cause.UNSUPPORTED_FIELD, message, operation.origin("strategy")))
    if "{" in "".join((pattern, *excluded)):
        raise OutOfReachError(Gap(Cause.UNSUPPORTED_FIELD, "a pattern with braces is not evaluated", origin))
    start = _fixed_part(pattern)
    source = open_source(reference, start)
    files = [(file, original) for file, original in source.files(start) if matched_depths(pattern, file.split("/"))]
    files = list(source.files(".")) if pattern == "." else files
    if not files and not source.unknown_in(start):
        raise InputError(f"no file matches {operation.text('from')}", origin)
    is_renamed = not operation.text("to").endswith("/") and [file for file, _ in files] == [pattern]
    if is_renamed and not any(target in lineage(parent(path)) for path in copies.originals):
        dropped = pattern
    elif start == pattern:  # a file or folder keeps its name
        dropped = parent(pattern)
    else:
        dropped = start if pattern == f"{start}/**" else "."
    for file, original in files:
        if not any(_excludes(each, file, start) for each in excluded):
            copies.originals[_moved(file, dropped, target)] = original
    copies.unknown += [(target, gap) for gap in source.unknown_in(start)]
    copies.caveats += source.checkout.caveats


def _copy(copies: Copies, source: Artifact, start: str, target: str) -> None:
    copies.originals |= {_moved(file, start, target): original for file, original in source.files(start)}
    copies.unknown += [(target, gap) for gap in source.unknown_in(start)]
    copies.caveats += source.checkout.caveats


def _moved(file: str, old: str, new: str) -> str:
    if file == old:
        return basename(file) if new == "." else new
    return join(new, file.removeprefix(f"{old}/"))


def _excludes(pattern: str, file: str, start: str) -> bool:
    anchored = pattern if "/" in pattern else f"**/{pattern}"
    return any(matched_depths(anchored, path.split("/")) for path in (file, file.removeprefix(f"{start}/")))


def _fixed_part(pattern: str) -> str:
    """The file or folder that holds all that a pattern matches."""
    wild = _WILD.search(pattern)
    return parent(pattern[: wild.start()]) if wild else pattern


def _source_of(generator: Map, holder: Map, key: str) -> tuple[Map, str]:
    """The reference and the pattern that `@alias/pattern` stands for."""
    alias, pattern = _location(holder, key)
    for reference in generator.maps("sources"):
        if reference.text("alias") == alias:
            return reference, pattern
    raise InputError(f"no source has the alias {alias}", holder.origin(key))


def _location(holder: Map, key: str) -> tuple[str, str]:
    if "${" in holder.text(key):
        raise UnknownValueError(f"`{key}` is filled in outside this repository", holder.origin(key))
    if not (found := _LOCATION.fullmatch(holder.text(key))):
        raise InputError(f"`{key}` must have the form @alias/path", holder.origin(key))
    return found[1], from_top(found[2])
