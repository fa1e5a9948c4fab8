"""The subjects and facts of the target `cluster`."""

from collections.abc import Iterator

from quota_lint.checks.declarative import views
from quota_lint.checks.declarative.subjects import KindTest, Subject
from quota_lint.checks.declarative.values import UNBOUNDED, Charges, Record, ResourceAmount, Withheld
from quota_lint.checks.evidence import Evidence
from quota_lint.model.budget import Cap
from quota_lint.model.origin import Origin
from quota_lint.quotas.capacity import ClusterSums, cluster_sums

_NO_CAPACITY = Withheld("its capacity is not known; state it under `clusters` in the config, or give a snapshot")


def clusters(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    """A subject for each cluster. Findings about it point at its first object."""
    for sums in cluster_sums(evidence.analysis, evidence.config):
        cluster = sums.cluster
        if first := next((one for _, objects in cluster.objects_by_source for one in objects), None):
            title = "the cluster" if cluster.name == "." else f"cluster {cluster.name}"
            yield Subject(evidence, cluster.name, "", None, first.origin, title, sums)


def capacity(subject: Subject) -> Record:
    made = views.amounts(subject.thing.capacity, subject.origin)
    for name in ("cpu", "memory", "pods"):
        made.setdefault(name, _NO_CAPACITY)
    return made


def summed(level: str, subject: Subject) -> Record:
    """By quota key, the sum of the caps or of the demand. Each is blamed on this repository's largest cap."""
    sums: ClusterSums = subject.thing
    made = Charges.at(subject.origin)
    for key in sums.caps if level == "hard" else sums.demand:
        caps, total = sums.caps.get(key, []), sums.demand.get(key)
        amount = sum(cap.amount for cap in caps) if level == "hard" else getattr(total, level)
        is_unbounded = level in ("ceiling", "peak") and total and total.unbounded
        made.put(key, UNBOUNDED if is_unbounded else ResourceAmount.of(amount, key), _largest(caps, subject))
    return made


def _largest(caps: list[Cap], subject: Subject) -> Origin:
    own = [cap for cap in caps if not subject.evidence.analysis.externals.holds(cap.origin.path)]
    return max(own or caps, key=lambda cap: cap.amount).origin if caps else subject.origin
