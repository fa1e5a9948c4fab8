"""Raises caps by a patch, in the overlay or Flux Kustomization that needs more."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from quota_lint.config.project import Project
from quota_lint.deploy.deployers.flux.kinds import KUSTOMIZATION
from quota_lint.model.budget import Budget
from quota_lint.model.errors import InputError
from quota_lint.model.graph import Node
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.quotas.kubernetes.budgets import KUBERNETES
from quota_lint.quotas.proposals import planner
from quota_lint.quotas.proposals.hosts import Host, PatchHosts
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.source.appending import NewItem, appended
from quota_lint.source.documents import Document
from quota_lint.source.editing import Edit
from quota_lint.source.scalars import Dialect

_PLAIN = regex(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z/][\w./~-]*", re.IGNORECASE)
_Identity = tuple[str, str, str, str]  # a quota's cluster, kind, first name and namespace


class PatchedCap(NamedTuple):
    """One cap, as a patch in `host` names it."""

    host: Host
    kind: str
    name: str
    namespace: str  # empty unless it takes that to tell two quotas apart
    pointer: str
    is_number: bool  # Kairon takes only a number for one key, and only text for the others


class Patches:
    def __init__(
        self,
        project: Project,
        routes: Mapping[Budget, PatchHosts],
        whole: PatchHosts,
        uncounted: Callable[[str], list[str]],
    ) -> None:
        """`routes` has every budget of the repository. `uncounted` names the unread users of a file."""
        self._project = project
        self._routes = routes
        self._whole = whole
        self._uncounted = uncounted

    def targets(self, caps: Iterable[tuple[Budget, str]], high_enough: Sequence[Budget]) -> Iterator[PatchedCap | None]:
        """For each cap, one that reaches none of the `high_enough` budgets, if there is one."""
        users: dict[Host, set[_Identity]] = {}
        routes_known = True
        for other in high_enough:
            passed = self._routes[other].passed(other)
            routes_known &= passed is not None
            for host in passed or ():
                users.setdefault(host, set()).add(_identity(other))
        # A patch can spare another quota only in the same cluster, where it has another name or namespace.
        clusters = {host: {each[0] for each in found} for host, found in users.items()}
        for budget, key in caps:
            routes = self._routes.get(budget)
            hosts = (
                host
                for host in _best_first(routes.hosts(budget, key) if routes else [], users)
                if host not in users or (clusters[host] == {budget.cluster} and _identity(budget) not in users[host])
                if routes_known or self._routes[budget].is_private(host, budget, self._whole)
            )
            yield next(filter(None, (self._target(host, budget, key) for host in hosts)), None)

    def edits(self, host: Host, values: Mapping[PatchedCap, str]) -> tuple[Edit, ...]:
        """One patch for each quota, at the end of the host's `patches`, where it has the last word."""
        quotas: dict[tuple[str, str, str], list[tuple[str, str]]] = {}
        for target, value in values.items():
            written = value if target.is_number and value.isdigit() else json.dumps(value)
            quotas.setdefault((target.kind, target.name, target.namespace), []).append((target.pointer, written))
        holder = self._holder(host)
        items = [_item(*quota, caps) for quota, caps in sorted(quotas.items())]
        return appended(self._project.reader, holder, "patches", items) if holder else ()

    def _target(self, host: Host, budget: Budget, key: str) -> PatchedCap | None:
        owner, holder = budget.owner, self._holder(host)
        if not (owner and holder) or self._uncounted(holder.origin().path):
            return None
        if not (found := next(_entries_at(owner.spec, budget.caps[key].origin, key, "/spec"), None)):
            return None
        name = _first_name(owner)
        is_ambiguous = (host, owner.kind, name) in self._ambiguous
        is_number = type(found[1]) is int and budget.system is not KUBERNETES
        return PatchedCap(host, owner.kind, name, owner.namespace * is_ambiguous, found[0], is_number)

    def _holder(self, host: Host) -> Map | None:
        """The map that has the host's `patches`, as its file has it."""
        reader = self._project.reader
        with suppress(InputError):
            if isinstance(host, Node):
                path = find_kustomization(reader.tree, host.name)
                holder = reader.settings(reader.tree.real(path), Dialect.KUSTOMIZE) if path else None
            else:
                body = host.document.value if type(host.document) is Document else None
                holder = body.map("spec") if isinstance(body, Map) and body.get("kind") == KUSTOMIZATION[1] else None
            return None if not holder or planner.out_of_bounds(holder.origin(), self._project) else holder
        return None

    @cached_property
    def _ambiguous(self) -> set[tuple[Host, str, str]]:
        """Each host, with a kind and name of quota that it gives to several namespaces of one cluster."""
        found: dict[tuple[Host, str, str, str], set[str]] = {}
        for budget, routes in self._routes.items():
            cluster, kind, name, namespace = _identity(budget)
            for host, is_named in (routes.passed(budget) or {}).items():
                if is_named:
                    found.setdefault((host, kind, name, cluster), set()).add(namespace)
        return {key[:3] for key, names in found.items() if len(names) > 1}


def _best_first(hosts: list[Host], shared: Container[Host]) -> list[Host]:
    """The nearest that no other quota passes; then the outermost overlay, as one inside may hold only another copy."""
    overlays = [each for each in reversed(hosts) if isinstance(each, Node)]
    return list(dict.fromkeys((*(each for each in hosts if each not in shared), *overlays, *hosts)))


def _identity(budget: Budget) -> _Identity:
    owner = budget.owner
    return (budget.cluster, owner.kind, _first_name(owner), owner.namespace) if owner else (budget.cluster, "", "", "")


def _first_name(owner: Object) -> str:
    """The name before any prefix or suffix, which a patch at any level matches."""
    with suppress(InputError):
        written = owner.origin.document.value if isinstance(owner.origin.document, Document) else None
        if isinstance(written, Map) and written.get("kind") == owner.kind:
            return written.map("metadata").text("name")
    return owner.name


def _entries_at(value: Any, origin: Origin, key: str, pointer: str) -> Iterator[tuple[str, object]]:
    """The JSON pointer and value of each entry `key` that was written at `origin`."""
    if isinstance(value, Map | Seq):
        for name, inner in value.items() if isinstance(value, Map) else enumerate(value):
            path = f"{pointer}/{str(name).replace('~', '~0').replace('/', '~1')}"
            if isinstance(value, Map) and name == key and value.origin(key) == origin:
                yield path, inner
            yield from _entries_at(inner, origin, key, path)


def _item(kind: str, name: str, namespace: str, caps: list[tuple[str, str]]) -> NewItem:
    target = {"kind": kind, "name": name} | ({"namespace": namespace} if namespace else {})
    operations = [
        line
        for pointer, value in caps
        for line in ("- op: replace", f"  path: {_scalar(pointer)}", f"  value: {value}")
    ]
    lines = ["target:", *(f"  {field}: {_scalar(text)}" for field, text in target.items()), "patch: |-"]
    return NewItem({"target": target, "patch": "\n".join(operations)}, [*lines, *(f"  {each}" for each in operations)])


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text)
