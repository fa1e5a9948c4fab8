"""The rules of a Kyverno ClusterPolicy or Policy, and the objects that they apply to."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from quota_lint.model.errors import InputError, UndecidedError
from quota_lint.model.indexed import Names
from quota_lint.model.kyverno.variables import KyvernoVariables, all_hold, any_holds, preconditions_hold
from quota_lint.model.objects import NAMESPACE, SECRET, Object
from quota_lint.model.requests import Request
from quota_lint.model.selectors import Selector, exact_names, fits_wildcard
from quota_lint.model.values import Map

CLUSTER_POLICY, POLICY = ("kyverno.io", "ClusterPolicy"), ("kyverno.io", "Policy")
POLICY_EXCEPTION = ("kyverno.io", "PolicyException")

_FILTERED_NAMESPACES = ("kube-system", "kube-public", "kube-node-lease", "kyverno")  # the chart's `resourceFilters`
_USER_FIELDS = ("subjects", "roles", "clusterRoles")


class KyvernoRule(NamedTuple):
    policy: Object
    written: Map
    exceptions: list[Object]  # the PolicyExceptions that name its policy

    @property
    def filters(self) -> list[Map]:
        """The `resources` blocks of its `match` and its `exclude`."""
        return [each.map("resources") for key in ("match", "exclude") for each in _clauses(self.written.map(key))]

    @property
    def namespaces(self) -> Names:
        """Those outside which it matches nothing. None if it does not list them."""
        try:
            match = self.written.map("match")
            found = [_namespaces(clause.map("resources")) for clause in _clauses(match)]
        except InputError:
            return None  # it is reported wherever it is evaluated
        if match.get("any") and not all(found):
            return None
        return {name: None for names in found for name in names or ()} or None

    def applies_to(self, request: Request) -> bool:
        """Whether the rule applies to a request. Raises UndecidedError if git does not say."""
        if request.namespace_name in _FILTERED_NAMESPACES:
            return False
        tests: tuple[Callable[[], bool], ...] = (
            lambda: _selects(self.written.map("match"), request),
            lambda: not _selects(self.written.map("exclude"), request),
            lambda: preconditions_hold(self.written, scope_of(request)),
        )
        if not all_hold(lambda test: test(), tests):
            return False
        spec = self.policy.spec
        if spec.get("applyRules") == "One" and self.written is not spec["rules"][0]:
            raise UndecidedError("it applies only if no earlier rule does", spec.origin("applyRules"))
        for exception in self.exceptions:
            if _selects(exception.spec.map("match"), request):
                raise UndecidedError(f"{exception} applies only if Kyverno is set to honour it", exception.origin)
        return True

    def __str__(self) -> str:
        return f"rule {self.written.get('name', 'with no name')} of {self.policy}"


def rules_of(policy: Object, exceptions: Iterable[Object]) -> Iterator[KyvernoRule]:
    own = [
        exception
        for exception in exceptions
        if any(each.text("policyName").rpartition("/")[2] == policy.name for each in exception.spec.maps("exceptions"))
    ]
    return (KyvernoRule(policy, written, own) for written in policy.spec.maps("rules"))


def only_validates(one: Object) -> bool:
    """Whether it is a ClusterPolicy that changes and generates nothing, as most are."""
    with suppress(InputError):
        rules = one.spec.maps("rules") if one.group_kind == CLUSTER_POLICY else None
        return rules is not None and not any("mutate" in each or "generate" in each for each in rules)
    return False


def scope_of(request: Request) -> KyvernoVariables:
    scope: dict[str, object] = {
        "request.object": request.body,
        "request.operation": "CREATE",
        "request.name": request.name,
        "request.namespace": request.namespace_name,
    }
    if request.kind != NAMESPACE:
        scope["request.object.metadata.namespace"] = request.namespace_name
    if request.kind == SECRET:  # whose values must never reach a report
        scope["request.object"] = UndecidedError("it reads a Secret", request.body.origin())
        scope["request.object.metadata"] = {"name": request.name, "labels": request.labels}
    if request.metadata_unknown:
        for field in ("labels", "annotations"):
            scope[f"request.object.metadata.{field}"] = request.unknown(field)
    return scope


def _clauses(block: Map) -> list[Map]:
    return block.maps("any") or block.maps("all") or [block]


def _namespaces(resources: Map) -> Names:
    names = resources.texts("names") if resources.texts("kinds") == [NAMESPACE[1]] else []
    return exact_names(resources.texts("namespaces") or names)


def _selects(block: Map, request: Request) -> bool:
    combine = any_holds if block.get("any") else all_hold
    return combine(lambda clause: _clause_selects(clause, request), _clauses(block))


def _clause_selects(clause: Map, request: Request) -> bool:
    resources = clause.map("resources")
    fields = [field for field, value in resources.items() if value or field.lower().endswith("selector")]
    if not all_hold(lambda field: _field_selects(resources, field, request), fields):
        return False
    for field in _USER_FIELDS:
        if clause.get(field):
            raise UndecidedError("it depends on who creates the object", clause.origin(field))
    return bool(fields)


def _field_selects(resources: Map, field: str, request: Request) -> bool:
    match field:
        case "kinds":
            return any(_is_kind(kind, request) for kind in resources.texts(field))
        case "operations":
            return "CREATE" in resources.texts(field)
        case "name":
            return fits_wildcard(request.name, resources.text(field))
        case "names":
            return any(fits_wildcard(request.name, each) for each in resources.texts(field))
        case "namespaces":
            return any(fits_wildcard(request.namespace_name, each) for each in resources.texts(field))
        case "annotations":
            return _has_entries(request.marks("annotations"), resources.map(field))
        case "selector":
            return _labels_match(resources.map(field), request)
        case "namespaceSelector":  # which never matches a Namespace itself
            return request.namespace is not None and _labels_match(resources.map(field), request.namespace)
    return True


def _is_kind(pattern: str, request: Request) -> bool:
    """Whether a request is of the kind `Kind`, `version/Kind` or `group/version/Kind`."""
    *prefix, kind = pattern.split("/")
    return fits_wildcard(request.kind[1], kind) and (len(prefix) < 2 or fits_wildcard(request.kind[0], prefix[0]))


def _labels_match(selector: Map, request: Request) -> bool:
    labels = request.labels_for(Selector.of(selector))
    expressions = Selector.of(selector.fork().drop("matchLabels", selector.origin()))
    return _has_entries(labels, selector.map("matchLabels")) and expressions.matches(labels)


def _has_entries(entries: Map, patterns: Map) -> bool:
    return all(
        any(fits_wildcard(key, wanted) and fits_wildcard(str(entries[key]), patterns.text(wanted)) for key in entries)
        for wanted in patterns
    )
