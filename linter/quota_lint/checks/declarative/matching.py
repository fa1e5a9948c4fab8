"""A policy's `match`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from quota_lint.checks.declarative.kinds import KNOWN_KINDS
from quota_lint.checks.declarative.shapes import unless_typo
from quota_lint.checks.declarative.subjects import Subject
from quota_lint.checks.evidence import Evidence
from quota_lint.config.definitions import built_in_definitions, kinds_of
from quota_lint.config.policies import Policy
from quota_lint.model.errors import InputError
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.prose import suggestion
from quota_lint.model.selectors import Selector
from quota_lint.model.unmatched import Unmatched, nearest_fix
from quota_lint.source.documents import embedded_documents
from quota_lint.source.manifests import read_manifest
from quota_lint.source.scalars import Dialect

_SELECTORS = ("labels", "namespace-labels")


class Match:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._written = written = policy.written.map("match")
        self._kinds = frozenset(written.texts("kinds"))
        self._namespaces = written.texts("namespaces")
        self._labels, self._namespace_labels = (
            Selector.parse(written.text(key), written.origin(key)) for key in _SELECTORS
        )

    @property
    def only_known_kinds(self) -> bool:
        return bool(self._kinds) and self._kinds <= _spellings(KNOWN_KINDS)

    def wants_kind(self, kind: GroupKind) -> bool:
        return not self._kinds or kind[1] in self._kinds or f"{kind[1]}.{kind[0]}" in self._kinds

    def selects(self, subject: Subject) -> bool:
        home = subject.home
        return (
            (not self._namespaces or any(fnmatchcase(subject.namespace, each) for each in self._namespaces))
            and _is_labelled(subject.owner, self._labels)
            and _is_labelled(home.definition if home else None, self._namespace_labels)
        )

    def unmatched(self, evidence: Evidence, subjects: list[Subject]) -> Iterator[Unmatched]:
        """The parts of `match` that select none of `subjects`, which are all that the target has."""
        namespaces = evidence.names["namespace"]
        selectable = {*namespaces, *(each.namespace for each in subjects)}  # `*` also selects what has no namespace
        for pattern, origin in self._written.seq("namespaces").entries():
            if pattern not in selectable and not any(fnmatchcase(name, pattern) for name in selectable):
                yield Unmatched.name("namespace", pattern, origin, namespaces)
        if self._written.get("kinds") and self._policy.written["target"] in ("pod", "container", "cap"):
            offered = _spellings({each.owner.group_kind for each in subjects if each.owner})
            present = _spellings({kind for namespace in evidence.namespaces for kind in namespace.by_kind})
            for kind, origin in self._written.seq("kinds").entries():
                if kind in present - offered:
                    problem = f"no {kind} here has a {self._policy.written['target']}"
                    yield Unmatched(problem, origin, "name the kind that has one, or use the target `object`")
        owners = {each.owner for each in subjects if each.owner and self.wants_kind(each.owner.group_kind)}
        homes = {namespace.definition for namespace in evidence.namespaces}
        for field, selector, holders, noun in (
            ("labels", self._labels, owners, "object that this rule looks at"),
            ("namespace-labels", self._namespace_labels, homes, "Namespace"),
        ):
            if holders and not any(_is_labelled(holder, selector) for holder in holders):
                text = self._written.text(field)
                labels = {f"{key}={value}" for holder in holders if holder for key, value in holder.labels.items()}
                problem = f"no {noun} has labels that match `{text}`"
                yield Unmatched(problem, self._written.origin(field), nearest_fix(text, labels))

    def verify(self) -> None:
        """Raises InputError for a kind or label that looks misspelt beside the examples, and would match nothing."""
        if self._written and self._policy.written["target"] == "cluster":
            raise InputError("the target `cluster` has nothing to `match`; use `when`", self._written.origin())
        shown = list(self._example_objects())
        self._verify_kinds(shown)
        self._verify_labels(shown)

    def _verify_labels(self, shown: list[Object]) -> None:
        labels = [(key, str(value)) for each in shown for key, value in each.labels.items()]
        for field, selector in zip(_SELECTORS, (self._labels, self._namespace_labels), strict=True):
            origin = self._written.origin(field)
            for key, _, values in selector.requirements:
                unless_typo("label", {name for name, _ in labels}).check(key, origin)
                # Where one of its values is shown, the others may well be like it.
                if (known := {value for name, value in labels if name == key}).isdisjoint(values):
                    for value in values:
                        unless_typo("label value", known).check(value, origin)

    def _verify_kinds(self, shown: list[Object]) -> None:
        if self._kinds and self._policy.written["target"] == "namespace":
            raise InputError("the target `namespace` has no `kinds` to match", self._written.origin("kinds"))
        known = _spellings({*KNOWN_KINDS, *(each.group_kind for each in shown)})
        if not self._kinds <= known:  # only then, since it reads every definition
            known |= _spellings({kind for each in built_in_definitions().all for kind in kinds_of(each)})
        for kind, origin in self._written.seq("kinds").entries():
            if kind not in known:
                hint = suggestion(kind, known)
                hint = f"{hint} If it is right," if hint.endswith("?") else ";"
                raise InputError(f"unknown kind `{kind}`{hint} show an object of that kind in `examples`", origin)

    def _example_objects(self) -> Iterator[Object]:
        for example in self._policy.examples:
            with suppress(InputError):  # `quota-lint test` reports it
                documents = embedded_documents(example.manifests, example.origin, Dialect.KUBECTL)
                yield from read_manifest(documents).objects


def _spellings(kinds: Iterable[GroupKind]) -> set[str]:
    return {name for group, kind in kinds for name in (kind, f"{kind}.{group}".removesuffix("."))}


def _is_labelled(holder: Object | None, selector: Selector) -> bool:
    return not selector.requirements or selector.matches(holder.labels if holder else {})
