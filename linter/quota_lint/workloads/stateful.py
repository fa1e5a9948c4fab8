"""Claims, and the StatefulSets that make or adopt them."""

from collections.abc import Iterator

from quota_lint.model.objects import CLAIM, STATEFUL_SET, GroupKind
from quota_lint.model.regex import regex
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import ClusterIndex, Context, WorkloadReader, per_cluster
from quota_lint.workloads.scaling import replicas
from quota_lint.workloads.shapes import read_claim, read_template

_NUMBERED = regex(r"(.+)-(0|[1-9][0-9]{0,8})")


def claim(context: Context) -> Iterator[Workload]:
    owner = context.owner
    yield Workload(owner, Counts.fixed(1, owner.origin), "claim", claims=(read_claim(context, owner.body),))


def stateful_set(context: Context) -> Iterator[Workload]:
    """A StatefulSet's pods and claims. A pod adopts the claim <template>-<set>-<ordinal> if there is one."""
    owner, spec = context.owner, context.owner.spec
    counts, first = context.scaled(replicas(spec)), spec.map("ordinals").count("start", 0)
    pods = (read_template(context, spec.map("template")),)
    templates = [read_claim(context, template) for template in spec.maps("volumeClaimTemplates")]
    existing = _ordinals(context.cluster, context.namespace.name)
    adopted = {each.name: existing.get(f"{each.name}-{owner.name}", ()) for each in templates}
    yield Workload(owner, counts, pods=pods, claims=tuple(each for each in templates if not adopted[each.name]))
    for template in templates:
        if ordinals := adopted[template.name]:
            steady, ceiling = (
                number - sum(first <= ordinal < first + number for ordinal in ordinals)
                for number in (counts.steady, counts.known_ceiling)
            )
            if ceiling:
                rest = counts._replace(steady=steady, ceiling=ceiling)
                yield Workload(owner, rest, "claim", claims=(template,), part=f"claim {template.name}")


@per_cluster
def _ordinals(cluster: ClusterIndex, namespace: str) -> dict[str, list[int]]:
    """The numbers that the namespace's claims end in, by the rest of their names."""
    ordinals: dict[str, list[int]] = {}
    for name in cluster.named(namespace, CLAIM):
        if found := _NUMBERED.fullmatch(name):
            ordinals.setdefault(found[1], []).append(int(found[2]))
    return ordinals


READERS: dict[GroupKind, WorkloadReader] = {CLAIM: claim, STATEFUL_SET: stateful_set}
