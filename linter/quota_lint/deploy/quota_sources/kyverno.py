"""Kyverno's `generate` rules."""

from collections.abc import Iterator

from quota_lint.deploy.quota_sources.generation import GENERATED_KINDS, Generation
from quota_lint.model.errors import UndecidedError
from quota_lint.model.kyverno.rules import CLUSTER_POLICY, POLICY, POLICY_EXCEPTION, KyvernoRule, rules_of, scope_of
from quota_lint.model.kyverno.variables import KyvernoVariables, as_text, loop_scopes, substituted
from quota_lint.model.objects import NAMESPACE, Object
from quota_lint.model.requests import Request
from quota_lint.model.selectors import Selector
from quota_lint.model.values import Map


def may_generate(policy: Object) -> bool:
    return any(_kinds(rule.map("generate")) for rule in policy.spec.maps("rules"))


def generate(generation: Generation) -> None:
    exceptions = [each for _, each in generation.of_kind(POLICY_EXCEPTION)]
    for home, policy in (*generation.of_kind(CLUSTER_POLICY), *generation.of_kind(POLICY)):
        with generation.evaluating(str(policy), ()):
            for rule in rules_of(policy, exceptions):
                if kinds := _kinds(rule.written.map("generate")):
                    _apply(generation, rule, kinds, home if policy.group_kind == POLICY else None)


def _kinds(generate: Map) -> set[str]:
    """Those of the kinds that a `generate` makes which bear on a quota."""
    named = {generate.text("kind"), *(each.rpartition("/")[2] for each in generate.map("cloneList").texts("kinds"))}
    return named.intersection(GENERATED_KINDS).union(*map(_kinds, generate.maps("foreach")))


def _apply(generation: Generation, rule: KyvernoRule, kinds: set[str], home: str | None) -> None:
    """Runs a rule for each object that triggers it. `home` is the one namespace that a Policy can see."""
    is_triggered, earlier_gaps = False, len(generation.gaps)
    for name, trigger in _triggers(generation, rule):
        if home is None or (trigger and home == name):
            with generation.evaluating(str(rule), kinds, name):
                request = namespace = generation.namespace(name, rule.policy)
                if trigger:
                    request = Request(trigger.group_kind, trigger.name, trigger.body, namespace)
                if rule.applies_to(request):
                    is_triggered = True
                    _generate(generation, rule, rule.written.map("generate"), scope_of(request))
    if not is_triggered and len(generation.gaps) == earlier_gaps:
        generation.report_unused(str(rule), rule.written.origin("match"), kinds)


def _triggers(generation: Generation, rule: KyvernoRule) -> Iterator[tuple[str, Object | None]]:
    """The objects that the rule may match, each with its namespace. None stands for the Namespace itself."""
    yield from ((name, None) for name in rule.namespaces or generation.manifests if name in generation.manifests)
    kinds = {kind.rpartition("/")[2] for each in rule.filters for kind in each.texts("kinds")}
    for kind, placed in generation.by_kind.items():
        if kind[1] in kinds and kind != NAMESPACE:
            yield from placed


def _generate(generation: Generation, rule: KyvernoRule, generate: Map, scope: KyvernoVariables) -> None:
    def filled(holder: Map, key: str) -> str:
        return as_text(substituted(holder.text(key), holder.origin(key), scope))

    for loop in filter(_kinds, generate.maps("foreach")):
        for inner in loop_scopes(loop, scope):
            _generate(generation, rule, loop, inner)
    kind, origin = generate.text("kind"), generate.origin("kind")
    if clones := generate.map("cloneList"):
        selector, home = Selector.of(clones.map("selector")), filled(clones, "namespace")
        found = [each for kind in sorted(_kinds(generate)) for at, each in generation.of_kind(("", kind)) if at == home]
        if not found:
            raise UndecidedError(f"nothing that it clones is deployed to namespace {home}", clones.origin())
        for each in found:
            if selector.matches(each.labels):
                generation.add(each, each.kind, filled(generate, "namespace"), each.name, each.spec, each.origin)
    elif kind in GENERATED_KINDS:
        if clone := generate.map("clone"):
            wanted = filled(clone, "namespace"), filled(clone, "name")
            spec = next((each.spec for at, each in generation.of_kind(("", kind)) if (at, each.name) == wanted), None)
            if spec is None:
                raise UndecidedError(f"the {kind} that it clones was not found", clone.origin("name"))
        else:
            spec = substituted(generate.map("data", "spec"), origin, scope)
        generation.add(rule.policy, kind, filled(generate, "namespace"), filled(generate, "name"), spec, origin)
