"""From the corrections that faults carry to edits that end those faults and do nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from quota_lint.checks.baseline import entries_for, new_or_worse
from quota_lint.checks.since.run import Run
from quota_lint.config.project import Project
from quota_lint.model.analysis import Address
from quota_lint.model.finding import Correction, Fault
from quota_lint.model.origin import Place
from quota_lint.model.prose import listed
from quota_lint.quotas.proposals import planner
from quota_lint.quotas.proposals.planner import Change, Objections
from quota_lint.quotas.proposals.uncounted import UncountedUsers
from quota_lint.source.editing import Edit

_DISPUTED = "the line is shared, and not all that use it call for the same spelling"
_NOT_SPELLED = "the line does not spell it out, as a patch, a template or a variable makes it"


class Fix(NamedTuple):
    """One correction on one line."""

    place: Place
    correction: Correction
    faults: tuple[Fault, ...]
    edits: tuple[Edit, ...]
    declined: str  # why the line stays as it is

    def declining(self, reason: str) -> Fix:
        """Itself, if there is no reason or it is declined already."""
        return self._replace(declined=reason, edits=()) if reason and not self.declined else self


def plan_fixes(run: Run, lint: Callable[[Project], Run]) -> list[Fix]:
    """A Fix for each correction among the reported findings. `lint` runs the stages on a draft."""
    project = run.project
    fixes = _fixes([fault for finding in run.outcome.findings for fault in finding.faults], project)
    if not any(each.edits for each in fixes):
        return fixes
    runs = [run, *map(lint, planner.scopes(project)[1:])]
    # The same line may be at fault outside PATH too, or where the baseline accepts it.
    everywhere = _fixes([each.fault for one in runs for each in one.outcome.judged], project)
    alike = {each.edits: each for each in everywhere}
    fixes = [each.declining(_DISPUTED * (each.edits not in alike)) for each in fixes]
    uncounted = cache(UncountedUsers(project, runs[-1].analysis).of)
    fixes = [each.declining(_may_be_shared(uncounted(each.place.path))) for each in fixes]
    changes = {
        each.edits: Change(each.edits, frozenset(fault.address for fault in alike[each.edits].faults))
        for each in fixes
        if each.edits
    }

    def trial(chosen: Sequence[Change]) -> Objections:
        edits = [edit for change in chosen for edit in change.edits]
        fixed = [fault for change in chosen for fault in alike[change.edits].faults]
        drafts = ((one, lint(planner.drafted(one.project, edits))) for one in runs)
        return dict(each for before, after in drafts for each in _objections(before, after, fixed))

    reasons = {change.edits: reason for change, reason in planner.declined_changes(changes.values(), trial).items()}
    return [each.declining(reasons.get(each.edits, "")) for each in fixes]


def _may_be_shared(users: list[str]) -> str:
    names = listed(users, most=2)
    return names and f"the line may also be used by {names}, where the edit cannot be tried"


def _fixes(faults: list[Fault], project: Project) -> list[Fix]:
    lines: dict[tuple[Place, Correction], list[Fault]] = {}
    edits: dict[tuple[Place, Correction], Edit | None] = {}
    for fault in faults:
        if correction := fault.correction:
            edit = _edit(fault, correction, project)
            line = (edit.place if edit else fault.origin.place, correction)
            lines.setdefault(line, []).append(fault)
            edits[line] = edit
    spellings: dict[Place, set[str]] = {}
    keys: dict[tuple[object, ...], set[str]] = {}
    for (place, (old, new)), found in lines.items():
        spellings.setdefault(place, set()).add(new)
        for fault in found:
            keys.setdefault(_new_key(fault, new), set()).add(old)
    fixes = []
    for (place, correction), found in sorted(lines.items(), key=lambda item: item[0]):
        edit = edits[place, correction]
        fix = Fix(place, correction, tuple(found), (edit,) if edit else (), "")
        fix = fix.declining(planner.out_of_bounds(found[0].origin, project))
        fix = fix.declining(planner.unworkable(project, fix.edits) if edit else _NOT_SPELLED)
        fix = fix.declining(_DISPUTED * (len(spellings[place]) > 1))
        rivals = {old for fault in found for old in keys[_new_key(fault, correction.new)]} - {correction.old}
        fixes.append(fix.declining(f"{listed(sorted(rivals))} would become the same key" if rivals else ""))
    return fixes


def _edit(fault: Fault, correction: Correction, project: Project) -> Edit | None:
    """The edit for a correction: on the fault's own line, or else on the one that a template takes the word from."""
    if planner.out_of_bounds(fault.origin, project):
        return None
    written = fault.origin.written
    places = [written.place, *([written.via.place] if written.via else ())]
    own = (place for place in places if not project.config.is_external(place.path))
    return next(filter(None, (Edit.of_word(project.reader, place, *correction) for place in own)), None)


def _new_key(fault: Fault, new: str) -> tuple[object, ...]:
    """A value that is equal for corrections that would give one map the same key twice."""
    is_key = fault.correction and fault.origin.key == fault.correction.old
    return (fault.origin.document, fault.origin.node, new) if is_key else (id(fault),)


def _identity(fault: Fault) -> tuple[object, ...]:
    return fault.rule, fault.address, fault.subject, fault.correction


def _objections(before: Run, after: Run, fixed: list[Fault]) -> Iterator[tuple[Address, str]]:
    """What a draft does besides ending the `fixed` faults. Of several for one namespace, the last is reported."""
    touched, identities = {fault.address for fault in fixed}, set(map(_identity, fixed))
    old, new = _correctable(before), _correctable(after)
    for address in sorted((old.keys() | new.keys()) - touched):
        if old.get(address) != new.get(address):
            yield address, f"it would change {address[0]} too, where this is not reported"
    for each in after.outcome.judged:
        if _identity(each.fault) in identities:
            yield each.fault.address, _NOT_SPELLED
    fresh = new_or_worse(after.outcome.judged, entries_for(before.outcome.judged))
    for each in sorted(fresh, key=lambda each: each.severity):
        yield each.fault.address, f"it would bring a new {each.severity}[{each.fault.rule}]: {each.fault.message}"


def _correctable(run: Run) -> dict[Address, set[tuple[object, ...]]]:
    """What a correction can change, by namespace: caps, and the classes of claims. A quota is under its first."""
    found: dict[Address, set[tuple[object, ...]]] = {}
    for budget in run.analysis.budgets:
        caps = ((budget.title, key, cap.amount) for key, cap in budget.caps.items())
        found.setdefault((budget.cluster, budget.namespace), set()).update(caps)
    for address, namespace in run.analysis.namespaces.items():
        claims = ((str(each), claim) for each in namespace.workloads for claim in each.all_claims)
        classes = ((name, claim.name, claim.named_class.text) for name, claim in claims if claim.named_class)
        found.setdefault(address, set()).update(classes)
    return found
