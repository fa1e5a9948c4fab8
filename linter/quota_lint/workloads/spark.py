"""The driver and executors of a Spark application, sized as spark-submit sizes them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from quota_lint.config.fields import Slot
from quota_lint.model.objects import GroupKind
from quota_lint.model.pods import Amount, ContainerRole, Pod
from quota_lint.model.quantity import MEBI
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.source.scalars import as_text
from quota_lint.workloads.context import Context, WorkloadReader
from quota_lint.workloads.generated import gathered, with_containers
from quota_lint.workloads.scaling import quoted_count
from quota_lint.workloads.shapes import injected, priority_class, read_container, read_pod

_JVM_SIZE = regex(r"([0-9]{1,18})(b|[kmgtp]b?)?")
_LEAST_OVERHEAD = 384  # in Mi, like every size here


def application(context: Context) -> Iterator[Workload]:
    owner = context.owner
    spec = owner.spec.map("template") if owner.kind == "ScheduledSparkApplication" else owner.spec
    if owner.spec.flag("suspend"):
        return
    driver, executor = _Role(context, spec, "driver"), _Role(context, spec, "executor")
    yield Workload(owner, Counts.up_to(1, spec.origin("driver")), pods=(driver.pod(),), part="driver")
    yield Workload(owner, _executors(spec, executor), "executor", pods=(executor.pod(),), part="executors")


def _executors(spec: Map, executor: _Role) -> Counts:
    dynamic, conf = spec.map("dynamicAllocation"), spec.map("sparkConf")
    if dynamic.flag("enabled") or as_text(conf.get("spark.dynamicAllocation.enabled")) == "true":
        holder, key = _first((dynamic, "maxExecutors"), (conf, "spark.dynamicAllocation.maxExecutors"))
        return Counts.up_to(quoted_count(holder, key), holder.origin(key))
    holder, key = executor.setting("instances")
    number = quoted_count(holder, key)
    return Counts.up_to(1 if number is None else number, holder.origin(key))


class _Role:
    """The settings of the driver or of the executors."""

    def __init__(self, context: Context, spec: Map, name: str) -> None:
        self._context = context
        self._spec = spec
        self._name = name
        self._own = spec.map(name)
        self._conf = spec.map("sparkConf")

    def setting(self, field: str, conf_key: str = "") -> Slot:
        """The field, or else its key in `sparkConf`."""
        return _first((self._own, field), (self._conf, conf_key or f"spark.{self._name}.{field}"))

    def pod(self) -> Pod:
        context, own, name = self._context, self._own, self._name
        origin, prefix = self._spec.origin(name), f"spark.kubernetes.{name}"
        cores = _first(self.setting("coreRequest", f"{prefix}.request.cores"), self.setting("cores"))
        memory = self._memory()
        requests = {"cpu": Amount(1000, origin, f"Spark's default for {name}.cores"), "memory": memory}
        requests |= gathered(context, {"cpu": cores})
        limits = {"memory": memory, **gathered(context, {"cpu": self.setting("coreLimit", f"{prefix}.limit.cores")})}
        if (most := _mebibytes(own, "memoryLimit")) is not None:
            limits["memory"] = Amount(most * MEBI, own.origin("memoryLimit"))
        if gpu := own.map("gpu"):
            limits |= gathered(context, {gpu.text("name"): (gpu, "quantity")})
        main = injected(
            f"spark-kubernetes-{name}", ContainerRole.REGULAR, origin, f"set {name}.coreLimit", requests, limits
        )
        added = [read_container(context, each, ContainerRole.INIT) for each in own.maps("initContainers")]
        added += [read_container(context, each, ContainerRole.REGULAR) for each in own.maps("sidecars")]
        pod = read_pod(context, own.map("template", "spec"), own)
        # Spark takes the template's container of that name, or else its first, for its own.
        regular = [each for each in pod.containers if each.role is ContainerRole.REGULAR]
        taken = next((each for each in regular if each.name == main.name), next(iter(regular), None))
        if taken:
            main = main._replace(limits={**taken.limits, **limits})
        pod = with_containers(
            pod._replace(containers=tuple(each for each in pod.containers if each is not taken)), [main, *added]
        )
        return pod._replace(priority_class=priority_class(context, own)) if "priorityClassName" in own else pod

    def _memory(self) -> Amount:
        """The heap, its overhead, and for an executor any memory for Python and off the heap."""
        conf, (holder, key) = self._conf, self.setting("memory")
        written = _mebibytes(holder, key)
        heap, overhead = 1024 if written is None else written, _mebibytes(*self.setting("memoryOverhead"))
        total = heap + (max(int(heap * self._overhead_factor()), _LEAST_OVERHEAD) if overhead is None else overhead)
        if self._name == "executor":
            if self._spec.text("type") == "Python":
                total += _mebibytes(conf, "spark.executor.pyspark.memory") or 0
            if as_text(conf.get("spark.memory.offHeap.enabled")) == "true":
                total += _mebibytes(conf, "spark.memory.offHeap.size", unit="b") or 0
        source = f"Spark's default for {self._name}.memory" if written is None else "its memory, plus overhead"
        return Amount(total * MEBI, holder.origin(key), source)

    def _overhead_factor(self) -> float:
        holder, key = _first(
            (self._conf, f"spark.{self._name}.memoryOverheadFactor"),
            (self._spec, "memoryOverheadFactor"),
            (self._conf, "spark.kubernetes.memoryOverheadFactor"),
        )
        if holder.get(key) is None:
            return 0.1 if self._spec.text("type") in ("Java", "Scala") else 0.4
        if not re.fullmatch(r"[0-9]{0,6}\.?[0-9]{1,17}", text := as_text(holder[key])):
            raise holder.wrong(key, "a number such as 0.1")
        return float(text)


def _first(*slots: Slot) -> Slot:
    return next((slot for slot in slots if slot[0].get(slot[1]) is not None), slots[0])


def _mebibytes(holder: Map, key: str, unit: str = "m") -> int | None:
    """A size in the JVM's units, where `512m` is 512Mi. `unit` is that of a bare number."""
    if holder.get(key) is None:
        return None
    if not (found := _JVM_SIZE.fullmatch(as_text(holder[key]).strip().lower())):
        raise holder.wrong(key, "a JVM size such as 512m or 4g")
    return int(found[1]) << 10 * "bkmgtp".index((found[2] or unit)[0]) >> 20


READERS: dict[GroupKind, WorkloadReader] = {
    ("sparkoperator.k8s.io", kind): application for kind in ("ScheduledSparkApplication", "SparkApplication")
}
