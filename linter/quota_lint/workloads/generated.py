"""Containers that an operator or a webhook writes into a pod."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from quota_lint.model.origin import Origin
from quota_lint.model.pods import COMPUTE, NOTHING, STANDARD_RESOURCES, Amount, Container, ContainerRole, Pod, Resources
from quota_lint.model.quantity import Quantity
from quota_lint.model.values import Map
from quota_lint.workloads.amounts import Measure
from quota_lint.workloads.context import Context


class Size(NamedTuple):
    requests: Resources = NOTHING
    limits: Resources = NOTHING

    @classmethod
    def fixed(cls, requests: Mapping[str, Quantity], limits: Mapping[str, Quantity], origin: Origin, by: str) -> Size:
        return cls(*({name: Amount(value, origin, by) for name, value in side.items()} for side in (requests, limits)))

    @classmethod
    def unknown(cls, origin: Origin) -> Size:
        """A size that is declared, so that no quota refuses it, but adds nothing."""
        amounts = dict.fromkeys(COMPUTE, Amount(0, origin, known=False))
        return cls(amounts, amounts)

    @classmethod
    def flat(cls, context: Context, holder: Map, pattern: str) -> Size:
        """A size from one key per amount. In `pattern`, {resource} is `cpu`, and {side} is `request` or `limit`."""
        sides = (
            {name: pattern.format(resource=name, side=side) for name in STANDARD_RESOURCES}
            for side in ("request", "limit")
        )
        return cls(*(gathered(context, {name: (holder, key) for name, key in keys.items()}) for keys in sides))

    @property
    def is_whole(self) -> bool:
        return all(name in side for side in self for name in COMPUTE)

    def leaves_nothing(self, by: str) -> bool:
        """Whether defaults for CPU and memory would change nothing. `by` is as for `filled`."""
        amounts = dict.fromkeys(COMPUTE)
        return not any(self._open_keys(side, amounts, by) for side in self)

    def filled(self, defaults: Size, by: str) -> Size:
        """With the defaults for each absent `key`, each absent `side`, each `resource` that neither side names,
        or for a `block` that is absent as a whole."""
        pairs = zip(self, defaults, strict=True)
        return Size(
            *({**{name: more[name] for name in self._open_keys(side, more, by)}, **side} for side, more in pairs)
        )

    def _open_keys(self, side: Resources, names: Iterable[str], by: str) -> list[str]:
        if (by == "block" and any(self)) or (by == "side" and side):
            return []
        taken = {**self.requests, **self.limits} if by == "resource" else side
        return [name for name in names if name not in taken]

    def over(self, defaults: Size) -> Size:
        return Size({**defaults.requests, **self.requests}, {**defaults.limits, **self.limits})


def gathered(context: Context, places: Mapping[str, tuple[Map, str]]) -> Resources:
    """The amounts that are set, of those whose map and key are given by resource name."""
    written = Map.of(context.owner.origin)
    for name, (holder, key) in places.items():
        if holder.get(key) not in (None, ""):
            written.put(name, holder[key], holder.origin(key))
    return context.amounts(written, Measure.CONTAINER)


def with_containers(pod: Pod, added: Iterable[Container]) -> Pod:
    """A pod with more containers, which start first. If it lists one by name, its own values win, key by key."""
    own = list(pod.containers)
    containers = []
    for container in added:
        if twin := next((each for each in own if each.name == container.name), None):
            own.remove(twin)
            requests, limits = Size(twin.requests, twin.limits).over(Size(container.requests, container.limits))
            container = twin._replace(requests=requests, limits=limits)
        containers.append(container)
    return pod._replace(containers=tuple(sorted(containers + own, key=lambda each: each.role is ContainerRole.REGULAR)))
