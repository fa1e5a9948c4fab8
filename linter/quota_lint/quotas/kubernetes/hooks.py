"""Counts hooks one step at a time."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from quota_lint.model.budget import Consumer
from quota_lint.model.hooks import Hook
from quota_lint.model.workload import Counts


def one_step_at_a_time(consumers: Iterable[Consumer]) -> list[Consumer]:
    """The consumers, with only the hooks of a sequence's largest step in each key's ceiling. Each still needs room."""
    found = list(consumers)
    hooks = {index: each.owner for index, each in enumerate(found) if isinstance(each.owner, Hook)}
    totals: dict[tuple[Hashable, str], Counter[Hashable]] = defaultdict(Counter)
    for index, hook in hooks.items():
        for key, amount in found[index].at_ceiling.items():
            totals[hook.sequence, key].update(dict.fromkeys(hook.steps, found[index].counts.known_ceiling * amount))
    largest_step = {where: max(steps, key=steps.__getitem__) for where, steps in totals.items()}
    for index, hook in hooks.items():
        consumer = found[index]
        largest = {
            key: amount if _outlasts_pod(key) or largest_step[hook.sequence, key] in hook.steps else 0
            for key, amount in consumer.at_ceiling.items()
        }
        counts = Counts.up_to(consumer.counts.ceiling, consumer.counts.ceiling_origin)
        found[index] = consumer._replace(counts=counts, largest=largest)
    return found


def _outlasts_pod(key: str) -> bool:
    """Whether a finished hook is still charged on a key: it is an object, and holds its claims, until it is deleted."""
    return key.startswith("count/") or key.endswith(("persistentvolumeclaims", "requests.storage"))
