"""How to make every short cap fit: on its own line, by a patch, or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from quota_lint.config.project import Project
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import listed
from quota_lint.model.quantity import Quantity, parse_quantity
from quota_lint.quotas.proposals import planner
from quota_lint.quotas.proposals.amounts import Headroom, shortfalls, spelled
from quota_lint.quotas.proposals.comments import refreshed_comment
from quota_lint.quotas.proposals.hosts import Host, PatchHosts
from quota_lint.quotas.proposals.patches import PatchedCap, Patches
from quota_lint.quotas.proposals.planner import Change, Objections
from quota_lint.quotas.proposals.sharing import Sharing, all_budgets, is_rendered, line_of, named_quotas
from quota_lint.quotas.proposals.side_effects import cap_name, changed_objects, wrong_caps
from quota_lint.quotas.proposals.uncounted import UncountedUsers
from quota_lint.source.documents import Document, EmbeddedDocument
from quota_lint.source.editing import Edit, lines_of


class Need(NamedTuple):
    budget: Budget
    key: str
    amount: Quantity

    @property
    def origin(self) -> Origin:
        return self.budget.caps[self.key].origin


class Raise(NamedTuple):
    needs: tuple[Need, ...]  # the greatest first
    place: Place  # the line that sets the value, or where its patch is added
    edits: tuple[Edit, ...] = ()  # the raises of one overlay share those of its patches
    declined: str = ""  # why nothing is written
    is_patch: bool = False
    comments: tuple[Edit, ...] = ()  # of those that `--emit` wrote in its quota

    @property
    def key(self) -> str:
        return self.needs[0].key

    @property
    def old(self) -> str:
        origin, cap = self.needs[0].origin, self.needs[0].budget.caps[self.key]
        return origin.written.text if origin.written.editable else spelled(cap.amount, self.key)

    @property
    def new(self) -> str:
        return spelled(self.needs[0].amount, self.key)

    @property
    def budgets(self) -> list[Budget]:
        return list(dict.fromkeys(need.budget for need in self.needs))

    def declining(self, reason: str) -> Raise:
        """Itself, if there is no reason or it is declined already."""
        if self.declined or not reason:
            return self
        return Raise(self.needs, line_of(self.needs[0].origin), declined=reason)


def plan_raises(
    project: Project,
    analysis: Analysis,
    budgets: Sequence[Budget],
    headroom: Headroom,
    analyse: Callable[[Project], Analysis],
) -> list[Raise]:
    """A Raise for each line that sets a short cap of `budgets`, or for each patch that takes its place."""
    needs = [Need(budget, *short) for budget in budgets for short in shortfalls(budget, headroom).items()]
    return _Planner(project, analysis, headroom, analyse, needs).plan() if needs else []


class _Planner:
    def __init__(
        self,
        project: Project,
        analysis: Analysis,
        headroom: Headroom,
        analyse: Callable[[Project], Analysis],
        needs: list[Need],
    ) -> None:
        self._project, self._headroom, self._analyse = project, headroom, analyse
        self._needs = sorted(needs, key=lambda need: -need.amount)
        self._runs = [(project, analysis), *((scope, analyse(scope)) for scope in planner.scopes(project)[1:])]
        routes: dict[Budget, PatchHosts] = {}
        self._budgets = [self._budgets_of(*run) for run in self._runs]
        of_runs = [PatchHosts(each) for _, each in self._runs]
        for budgets, of_run in zip(self._budgets, of_runs, strict=True):
            routes |= dict.fromkeys(budgets, of_run)
        self._sharing = Sharing(routes, {need.origin.path for need in needs}, headroom)
        self._uncounted = cache(UncountedUsers(project, self._runs[-1][1]).of)
        self._patches = Patches(project, routes, of_runs[-1], self._uncounted)

    def plan(self) -> list[Raise]:
        lines: dict[tuple[Place, str], list[Need]] = {}
        for need in self._needs:
            # Caps with no characters of their own may all be blamed on one line.
            lines.setdefault((line_of(need.origin), "" if self._edit(need) else need.key), []).append(need)
        raises, patched = [], dict[Host, dict[PatchedCap, list[Need]]]()
        for (place, _), needs in sorted(lines.items(), key=lambda item: item[0]):
            high_enough = [
                each
                for key in dict.fromkeys(need.key for need in needs)
                for each in self._sharing.high_enough(place, key)
            ]
            edit = self._edit(needs[0])
            if not (reason := self._shared(place, high_enough) if edit else self._obstacle(needs[0])):
                raises.append(Raise(tuple(needs), place, (edit,) if edit else ()))
                continue
            left = []
            caps = ((need.budget, need.key) for need in needs)
            for need, target in zip(needs, self._patches.targets(caps, high_enough), strict=True):
                if target and _may_be_patched(need):
                    patched.setdefault(target.host, {}).setdefault(target, []).append(need)
                else:
                    left.append(need)
            raises += [Raise(tuple(left), place, declined=reason)] if left else []
        raises += [each for host, targets in patched.items() for each in self._patched(host, targets)]
        return list(self._with_comments(sorted(self._tried(raises), key=lambda each: each.place)))

    def _budgets_of(self, scope: Project, analysis: Analysis) -> list[Budget]:
        paths = () if scope.paths == self._project.paths else self._project.paths
        return list(all_budgets(analysis, scope.config.kubernetes_version, paths))

    def _edit(self, need: Need) -> Edit | None:
        """The edit of the line that sets a cap, if that has characters which can be rewritten."""
        written, new = need.origin.written, spelled(need.amount, need.key)
        if need.budget.system.negotiated or planner.out_of_bounds(need.origin, self._project):
            return None
        if is_rendered(need.origin):
            return Edit.of_amount(self._project.reader, line_of(need.origin), written.text, new)
        return Edit.of_scalar(written, new) if written.editable else None

    def _obstacle(self, need: Need) -> str:
        written, document, system = need.origin.written, need.origin.document, need.budget.system
        if system.negotiated:
            return f"only {system.name.upper()} can raise this limit; `size --emit` prints the request"
        if reason := planner.out_of_bounds(need.origin, self._project):
            return reason
        if type(document) is Document and not written.via and parse_quantity(written.text) is not None:
            return "it has a YAML anchor or tag, so other values may share it"
        if type(document) is EmbeddedDocument and not written.via:
            return "it is in an inline patch that has a YAML anchor or is not a `|` block"
        if is_rendered(need.origin):
            return "its template computes it, or takes it from no line of this repository"
        return "it comes from a variable or a replacement, which may set other values too"

    def _shared(self, place: Place, high_enough: Sequence[Budget]) -> str:
        if high_enough:
            return f"the line also sets the quota {named_quotas(high_enough)}, where it is high enough"
        users = listed(self._uncounted(place.path), most=2)
        return users and f"the line may also set a quota for {users}"

    def _patched(self, host: Host, targets: dict[PatchedCap, list[Need]]) -> Iterator[Raise]:
        values = {target: spelled(needs[0].amount, needs[0].key) for target, needs in targets.items()}
        edits = self._patches.edits(host, values)
        reason = planner.unworkable(self._project, edits) if edits else "its `patches` are in an unusual layout"
        for needs in targets.values():
            place = edits[0].place._replace(line=edits[0].place.line + (not edits[0].old)) if edits else Place("")
            yield Raise(tuple(needs), place, edits, is_patch=True).declining(
                reason and f"it needs a patch, but {reason}"
            )

    def _tried(self, raises: list[Raise]) -> list[Raise]:
        """The raises, with those declined that go wrong in a draft. One that cannot be drafted fails when written."""
        needs: dict[tuple[Edit, ...], list[Need]] = {}
        for each in raises:
            if each.edits and not planner.unworkable(self._project, each.edits):
                needs.setdefault(each.edits, []).extend(each.needs)
        changes = [
            Change(edits, frozenset((need.budget.cluster, need.budget.namespace) for need in found))
            for edits, found in needs.items()
        ]
        free = {
            cap_name(each, key)
            for budgets in self._budgets
            for each in budgets
            for key in shortfalls(each, self._headroom)
        }
        free |= {cap_name(*cap) for cap in self._sharing.inseparable()}

        def trial(chosen: Sequence[Change]) -> Objections:
            raised = [need for change in chosen for need in needs[change.edits]]
            wanted = {cap_name(need.budget, need.key): need.amount for need in raised}
            objections: dict[tuple[str, str], str] = {}
            for (scope, before), budgets in zip(self._runs, self._budgets, strict=True):
                after = self._analyse(planner.drafted(scope, (edit for change in chosen for edit in change.edits)))
                objections.update(changed_objects(before, after))
                objections.update(wrong_caps(budgets, self._budgets_of(scope, after), wanted, free))
            return objections

        reasons = {change.edits: reason for change, reason in planner.declined_changes(changes, trial).items()}
        return [each.declining(reasons.get(each.edits, "")) for each in raises]

    def _with_comments(self, raises: list[Raise]) -> Iterator[Raise]:
        """A raise brings up to date what `--emit` wrote beside it, and beside its quota's other caps in that file."""
        raised = {each.place: each.edits[0] for each in raises if each.edits and not each.is_patch}
        seen: set[Place] = set()
        for each in raises:
            comments = []
            for budget in each.budgets if each.edits and not each.is_patch else ():
                for key, cap in budget.caps.items():
                    if cap.origin.path == each.place.path and (place := cap.origin.place) not in seen:
                        seen.add(place)
                        neediest = max([budget, *self._sharing.of(place, key)], key=lambda other: other.needed(key))
                        lines = self._project.reader.parsed(lines_of, place.path)
                        comments.append(refreshed_comment(neediest, key, lines, raised.get(place)))
            yield each._replace(comments=tuple(filter(None, comments)))


def _may_be_patched(need: Need) -> bool:
    """Whether a patch may raise a cap. It would cut a variable off from its cap, unnoticed by whoever sets that."""
    written = need.origin.written
    is_literal = not written.via and parse_quantity(written.text) is not None
    return is_literal or is_rendered(need.origin)
