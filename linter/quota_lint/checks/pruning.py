"""Generated ConfigMaps and Secrets that pile up: each change gives one a new name, and nothing deletes the old one."""

from collections.abc import Iterator

from quota_lint.checks.evidence import Evidence
from quota_lint.config.policies import Policy
from quota_lint.deploy.deployers.flux.kinds import KUSTOMIZATION
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Fault
from quota_lint.model.objects import CONFIG_MAP, SECRET, Object
from quota_lint.model.prose import counted, listed
from quota_lint.model.quantity import ONE
from quota_lint.model.regex import regex

_KEYS = {CONFIG_MAP: ("configmaps", "count/configmaps"), SECRET: ("secrets", "count/secrets")}
_HASH_SUFFIX = regex(r"-[2456789bcdfghkmt]{10}$")
_ENOUGH_CHANGES = 20  # with room for this many, the cap is too far off to warn of


def unpruned(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    graph, quotas = evidence.analysis.graph, evidence.analysis.quotas
    for delivery in graph.deliveries:
        node = delivery.deployer
        deployer = graph.named(node.cluster, node.namespace, KUSTOMIZATION).get(node.name)
        if deployer is None or node.kind != deployer.kind or deployer.spec.get("prune") is not False:
            continue
        for name, objects in delivery.namespaces.items():
            for budget in quotas.get((delivery.cluster, name), ()):
                yield from _faults(policy, budget, deployer, objects)


def _faults(policy: Policy, budget: Budget, deployer: Object, objects: list[Object]) -> Iterator[Fault]:
    for kind, keys in _KEYS.items():
        key = next((each for each in keys if each in budget.caps), None)
        hashed = [each for each in objects if each.group_kind == kind and _HASH_SUFFIX.search(each.name)]
        if not key or not hashed:
            continue
        cap = budget.caps[key]
        if 0 <= (room := (cap.amount - budget.ceiling(key)) // ONE) < _ENOUGH_CHANGES:
            names = listed((_HASH_SUFFIX.sub("", each.name) for each in hashed), "or", most=3)
            message = (
                f"each change to {kind[1]} {names} makes a new one, and {deployer} never deletes the old: "
                f"{budget.title} has room on {key} for {counted(room, 'more change')}"
            )
            fix = "set prune to true, or disableNameSuffixHash on the generator"
            related = ((cap.origin, "the cap"), (hashed[0].origin, "named after its content"))
            fault = Fault(policy.id, message, deployer.spec.origin("prune"), fix, related=related, keys=(key,))
            yield fault._replace(owner=deployer, topic=key, cluster=budget.cluster, namespace=budget.namespace)
