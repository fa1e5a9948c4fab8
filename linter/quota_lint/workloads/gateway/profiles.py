"""What a RunnerSet's sizing profile does to its workers' regular containers."""

from collections.abc import Callable

from quota_lint.model.errors import InputError
from quota_lint.model.pods import COMPUTE, SIDES, Amount, Container, ContainerRole, Name, Pod
from quota_lint.model.prose import suggestion
from quota_lint.model.quantity import MEBI
from quota_lint.model.values import Map
from quota_lint.model.workload import Profile
from quota_lint.workloads.context import Context

RUNNER = "runner"

_PROFILES = ("Static", "NodeShare", "Binpack", "Throughput")
_ALL_KEYS = frozenset(f"{side}.{resource}" for side in SIDES for resource in COMPUTE)


class Sizing:
    def __init__(self, context: Context, written: Map) -> None:
        self._context = context
        self._written = written
        self._name = written.text("profile", "Static")
        self._origin = written.origin("profile")
        if self._name not in _PROFILES:
            raise InputError(f"unknown sizing profile `{self._name}`{suggestion(self._name, _PROFILES)}", self._origin)
        self._floor = context.amounts(written.map("minRequests"))
        self._clamp = context.amounts(written.map("maxRequests"))
        self.is_measured = self._name in ("Binpack", "Throughput")
        unclamped = frozenset(name for name in COMPUTE if self.is_measured and name not in self._clamp)
        self.profile = Profile(Name(self._name, self._origin), unclamped)

    def from_start(self, pod: Pod) -> Pod:
        """The pod as it first starts. A measuring profile leaves the template alone until it has 20 samples."""
        return _each_regular(pod, self._node_share) if self._name == "NodeShare" else pod

    def measured(self, pod: Pod) -> Pod:
        """The largest that the measured pod can be."""
        unbounded = {f"requests.{name}" for name in self.profile.unclamped}
        if self._name == "Binpack":
            unbounded |= {f"limits.{name}" for name in self.profile.unclamped}
        else:
            unbounded.add("limits.memory")  # the measured peak plus headroom, which no clamp bounds
        sized = _each_regular(pod, self._binpack if self._name == "Binpack" else self._throughput)
        return sized._replace(when=f"once {self._name} has its samples", unbounded=frozenset(unbounded))

    def _node_share(self, container: Container) -> Container:
        share = self._written.map("nodeShare")
        per_node = share.count("workersPerNode")
        if not per_node:
            raise InputError("NodeShare needs nodeShare.workersPerNode, of 1 or more", share.origin("workersPerNode"))
        if container.name != RUNNER:
            return container
        requests, limits = dict(container.requests), dict(container.limits)
        for name, whole in self._context.amounts(share.map("allocatable")).items():
            if name in COMPUTE:
                part = whole.value // per_node
                part = max(part - part % MEBI, MEBI) if name == "memory" else part
                requests[name] = request = self._clamped(name, whole._replace(value=part, source="NodeShare"))
                if name in limits and limits[name].value < request.value:
                    limits[name] = request
        # A runner that had no resources now has some, so the gateway no longer fills in the rest.
        withheld = frozenset() if container.requests or container.limits else _ALL_KEYS
        return container._replace(requests=requests, limits=limits, withheld=withheld)

    def _clamped(self, name: str, amount: Amount) -> Amount:
        if name in self._floor and amount.value < self._floor[name].value:
            return self._floor[name]
        if name in self._clamp and amount.value > self._clamp[name].value:
            return self._clamp[name]
        return amount

    def _binpack(self, container: Container) -> Container:
        sized = self._measured_requests(container)
        limits = {name: _larger(sized[name], container.limits.get(name)) for name in COMPUTE}
        return container._replace(requests={**container.requests, **sized}, limits={**container.limits, **limits})

    def _throughput(self, container: Container) -> Container:
        sized = self._measured_requests(container)
        limits = {name: amount for name, amount in container.limits.items() if name != "cpu"}
        limits["memory"] = _larger(sized["memory"], limits.get("memory"))._replace(known=False)
        return container._replace(
            requests={**container.requests, **sized}, limits=limits, withheld=frozenset({"limits.cpu"})
        )

    def _measured_requests(self, container: Container) -> dict[str, Amount]:
        sized = {}
        for name in COMPUTE:
            bound = self._clamp.get(name) or self._floor.get(name) or Amount(0, self._origin)
            written = container.requests.get(name) or container.limits.get(name)
            amount = _larger(bound._replace(source=self._name), written)
            sized[name] = amount._replace(known=amount.known and name in self._clamp)
        return sized


def _larger(amount: Amount, written: Amount | None) -> Amount:
    return written if written and written.value >= amount.value else amount


def _each_regular(pod: Pod, resize: Callable[[Container], Container]) -> Pod:
    return pod._replace(
        containers=tuple(resize(each) if each.role is ContainerRole.REGULAR else each for each in pod.containers)
    )
