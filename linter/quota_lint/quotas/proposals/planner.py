"""Decides which edits are safe, for `--fix` and `size --write` alike, by trying them on a draft of the repository."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from quota_lint.config.project import Project
from quota_lint.model.analysis import Address
from quota_lint.model.origin import Origin
from quota_lint.render.store import StoredDocument
from quota_lint.source.editing import Edit, EditError, by_file, check_edit, edited
from quota_lint.source.reader import Reader, is_piped


class Change(NamedTuple):
    """Edits that stand or fall together."""

    edits: tuple[Edit, ...]
    addresses: frozenset[Address]  # the namespaces that it is known to bear on


Objections = Mapping[Address, str]  # what would go wrong in each namespace
DraftCheck = Callable[[Sequence[Change]], Objections]


def out_of_bounds(origin: Origin, project: Project) -> str:
    """Why a value is in nothing that may be written; empty if it is."""
    via = origin.written.via
    if project.config.is_external(via.place.path if via else origin.path):
        return "it is set in a checkout or an export that is only read as context"
    if is_piped(origin.path):
        return "it was read from standard input or a pipe"
    if isinstance(origin.document, StoredDocument):
        return "it is set in a fetched source, outside this repository"
    return ""


def unworkable(project: Project, edits: Iterable[Edit]) -> str:
    """Why the edits cannot be made exactly; empty if they can."""
    try:
        for edit in edits:
            check_edit(project.reader, edit)
    except EditError as error:
        return str(error)
    return ""


def scopes(project: Project) -> list[Project]:
    """The project, and the whole repository if that is more: a line may be shared with what lies outside PATH."""
    return [project] if "." in project.paths else [project, project._replace(paths=["."])]


def drafted(project: Project, edits: Iterable[Edit]) -> Project:
    """The project as it would be after the edits. Nothing is written. Raises EditError."""
    texts = {path: edited(project.reader.text(path), changes) for path, changes in by_file(edits).items()}
    reader = Reader(project.reader.tree.drafted({path: text.encode() for path, text in texts.items()}))
    reader.texts |= project.reader.texts | texts
    return project._replace(reader=reader)


def declined_changes(changes: Iterable[Change], trial: DraftCheck) -> dict[Change, str]:
    """The changes to leave out, each with its reason, so that `trial` has no objection to all the others together.

    One trial is enough if all is well. Otherwise their number grows with the changes in one namespace, not in all.
    """
    accepted: list[Change] = []
    declined: dict[Change, str] = {}
    pending = [sorted(changes, key=lambda change: (min(change.addresses), change.edits))]
    while pending:
        if not (batch := pending.pop()):
            continue
        if not (objections := trial([*accepted, *batch])):
            accepted += batch
        elif blamed := _blamed(batch, objections):
            declined |= blamed
            pending.append([change for change in batch if change not in blamed])
        else:
            pending += [batch[1::2], batch[::2]]  # which parts the changes of every namespace at once
    return declined


def _blamed(batch: list[Change], objections: Objections) -> dict[Change, str]:
    """The changes that are alone in a namespace where something went wrong, each with the objection."""
    if len(batch) == 1:
        return {batch[0]: next(iter(objections.values()))}
    suspects: dict[Address, list[Change]] = {}
    for change in batch:
        for address in change.addresses:
            suspects.setdefault(address, []).append(change)
    return {suspects[at][0]: reason for at, reason in objections.items() if len(suspects.get(at, ())) == 1}
