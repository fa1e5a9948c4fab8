"""KubeVirt's launcher pods, and the claims and importer pods of CDI's DataVolumes."""

from collections.abc import Iterator
from contextlib import suppress
from math import prod

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.objects import CLAIM, RESOURCE_QUOTA, STORAGE_CLASS, GroupKind
from quota_lint.model.origin import Origin, Place
from quota_lint.model.pods import Amount, Claim, Container, ContainerRole, Pod
from quota_lint.model.quantity import GIBI, MEBI, ONE, Quantity, divide_up, round_up
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Rollout, Workload
from quota_lint.source.scalars import as_text
from quota_lint.workloads.context import ClusterIndex, Context, WorkloadReader, name_at, per_cluster
from quota_lint.workloads.generated import Size, gathered
from quota_lint.workloads.installs import everywhere
from quota_lint.workloads.shapes import injected, priority_class, read_claim, read_requirements

_GROUP = "kubevirt.io"
_CDI = ("cdi.kubevirt.io", "CDI")
_DATA_VOLUME = ("cdi.kubevirt.io", "DataVolume")
_MEGA = 1000**2 * ONE
_CONSOLE_LOG = ({"cpu": 5, "memory": 35 * _MEGA}, {"cpu": 15, "memory": 60 * _MEGA})
_CONTAINER_DISK = ({"cpu": 1, "memory": _MEGA}, {"cpu": 10, "memory": 40 * _MEGA})
_IMPORTER = ({"cpu": 100, "memory": 60 * _MEGA}, {"cpu": 750, "memory": 600 * _MEGA})
_FILESYSTEM_PERCENT = 106
_LIMIT_RATIO = "alpha.kubevirt.io/auto-memory-limits-ratio"
_NOT_CSI = ("kubernetes.io/", "rancher.io/local-path", "openebs.io/local")


def machine(context: Context) -> Iterator[Workload]:
    owner = context.owner
    instance = owner.spec.map("template") if owner.kind == "VirtualMachine" else owner.body
    for template in owner.spec.maps("dataVolumeTemplates"):
        name = template.map("metadata").text("name")
        if name not in context.cluster.named(context.namespace.name, _DATA_VOLUME):
            yield from _volume(context, template.map("spec"), name)
    counts, spec = _counts(context), instance.map("spec")
    if not counts.ceiling or (domain := _domain(context, spec.map("domain"))) is None:
        return
    strategy = spec.text(
        "evictionStrategy", _configuration(context.cluster, _GROUP, "KubeVirt").text("evictionStrategy")
    )
    if strategy.startswith("LiveMigrate"):
        counts = counts._replace(surge=1, rollout=Rollout.ONE_MORE, rollout_origin=spec.origin("evictionStrategy"))
    containers = (*_helpers(context, spec), _compute(context, domain))
    pod = Pod(containers, Map.of(spec.origin()), instance.map("metadata"), priority_class=priority_class(context, spec))
    yield Workload(owner, counts, "launcher pod", (pod,))


def _counts(context: Context) -> Counts:
    spec = context.owner.spec
    if context.owner.kind != "VirtualMachine":
        return Counts.fixed(1, context.owner.origin)
    strategy = spec.text("runStrategy", "Always" if spec.flag("running") else "Halted")
    origin = spec.origin("runStrategy" if "runStrategy" in spec else "running")
    return Counts.up_to(1, origin) if strategy == "Manual" else Counts.fixed(int(strategy != "Halted"), origin)


def _domain(context: Context, domain: Map) -> Map | None:
    """A domain with the CPUs and memory of the machine's instance type. None if that is out of sight."""
    reference = context.owner.spec.map("instancetype")
    if not reference:
        return domain
    kind, name = reference.text("kind", "VirtualMachineClusterInstancetype"), name_at(reference)
    if not (found := name and context.find((f"instancetype.{_GROUP}", kind), name)):
        message = f"{context.owner} is not counted: its instance type is not in this repository"
        context.gap(Cause.UNREAD_INSTANCE_TYPE, message, reference.origin("name"))
        return None
    cpu, origin = found.spec.map("cpu"), found.origin
    sized = domain.fork().put("cpu", cpu.fork().put("sockets", cpu.get("guest"), cpu.origin("guest")), origin)
    return sized.put("memory", found.spec.map("memory"), origin)


def _compute(context: Context, domain: Map) -> Container:
    """The container that runs QEMU. KubeVirt fills in a limit if a ResourceQuota of the namespace asks for one."""
    written, cpu, origin = domain.map("resources"), domain.map("cpu"), domain.origin()
    requests, limits = map(dict, read_requirements(context, written))
    stated = limits.get("cpu") or requests.get("cpu")
    topology = [number for key in ("cores", "sockets", "threads") if (number := cpu.count(key))]
    vcpus = prod(topology) if topology or not stated else max(divide_up(stated.value, ONE), 1)
    all_cpus = Amount(vcpus * ONE, cpu.origin(), "its vCPUs")
    if cpu.flag("dedicatedCpuPlacement"):
        requests["cpu"] = limits["cpu"] = all_cpus
    ratio = (
        _configuration(context.cluster, _GROUP, "KubeVirt").map("developerConfiguration").count("cpuAllocationRatio")
    )
    share = Amount(divide_up(vcpus * ONE, ratio or 10), cpu.origin(), "KubeVirt's default for domain.resources")
    requests.setdefault("cpu", limits.get("cpu", share))
    if "memory" not in requests:
        guest = gathered(context, {"memory": (domain.map("memory"), "guest")})
        if not (found := limits.get("memory") or guest.get("memory")):
            raise InputError("the machine has no memory; set domain.memory.guest", origin)
        requests["memory"] = found
    overhead = _overhead(domain, requests["memory"].value, vcpus, requests == limits)
    for side in (limits,) if written.flag("overcommitGuestOverhead") else (requests, limits):
        if amount := side.get("memory"):
            side["memory"] = amount._replace(value=amount.value + overhead, source="its memory, plus overhead")
    if pages := domain.map("memory", "hugepages").text("pageSize"):
        requests[f"hugepages-{pages}"] = limits[f"hugepages-{pages}"] = _plus(requests["memory"], -overhead)
        for side in filter(lambda each: "memory" in each, (requests, limits)):
            side["memory"] = side["memory"]._replace(value=overhead)
    capped = _capped_keys(context.cluster, context.namespace.name)
    if "limits.cpu" in capped:
        limits.setdefault("cpu", all_cpus)
    if "limits.memory" in capped:
        doubled = round_up(int(requests["memory"].value * _limit_ratio(context)), ONE)
        limits.setdefault("memory", requests["memory"]._replace(value=doubled, source="a multiple of its request"))
    requests.setdefault("ephemeral-storage", Amount(50 * _MEGA, origin, "KubeVirt's overhead"))
    for device in (*domain.map("devices").maps("gpus"), *domain.map("devices").maps("hostDevices")):
        if name := device.text("deviceName"):
            limits[name] = _plus(limits.get(name, Amount(0, device.origin("deviceName"))), ONE)
    return injected("compute", ContainerRole.REGULAR, origin, "set domain.resources", requests, limits)


def _plus(amount: Amount, more: Quantity) -> Amount:
    return amount._replace(value=amount.value + more)


def _overhead(domain: Map, memory: Quantity, vcpus: int, is_guaranteed: bool) -> Quantity:
    """The launcher's extra memory: page tables, its own processes, and what each vCPU and device takes."""
    devices = domain.map("devices")
    extras = {
        32 * MEBI: devices.flag("autoattachGraphicsDevice", True),
        53 * MEBI: devices.get("tpm") is not None,
        100 * MEBI: is_guaranteed or domain.map("cpu").flag("dedicatedCpuPlacement"),
        GIBI: bool(devices.get("gpus") or devices.get("hostDevices")),
    }
    page_tables = divide_up(memory, 1000 * ONE) * 1000 // 512 * ONE
    return page_tables + (248 + 8 * vcpus) * MEBI + sum(size for size, applies in extras.items() if applies)


def _helpers(context: Context, spec: Map) -> Iterator[Container]:
    devices, by = spec.map("domain", "devices"), "KubeVirt's default"
    options = _configuration(context.cluster, _GROUP, "KubeVirt").map("virtualMachineOptions")
    if devices.flag("autoattachSerialConsole", True) and devices.flag(
        "logSerialConsole", options.get("disableSerialConsoleLog") is None
    ):
        origin, advice = devices.origin(), "set domain.devices.logSerialConsole to false"
        yield injected(
            "guest-console-log", ContainerRole.SIDECAR, origin, advice, *Size.fixed(*_CONSOLE_LOG, origin, by)
        )
    for volume in spec.maps("volumes"):
        if "containerDisk" in volume:
            origin, advice = volume.origin("containerDisk"), "set supportContainerResources in the KubeVirt object"
            size = Size.fixed(*_CONTAINER_DISK, origin, by)
            yield injected(f"volume{volume.text('name')}", ContainerRole.REGULAR, origin, advice, *size)


def _limit_ratio(context: Context) -> float:
    definition = context.namespace.definition
    text = as_text(definition.labels.get(_LIMIT_RATIO)) if definition else ""
    return max(float(text), 1) if text.replace(".", "", 1).isdecimal() and len(text) < 9 else 2


@per_cluster
def _capped_keys(cluster: ClusterIndex, namespace: str) -> set[str]:
    keys: set[str] = set()
    for quota in cluster.named(namespace, RESOURCE_QUOTA).values():
        with suppress(InputError):  # reported by the quota's own reader
            keys |= quota.spec.map("hard").keys()
    return keys


@per_cluster
def _configuration(cluster: ClusterIndex, group: str, kind: str) -> Map:
    """The settings in KubeVirt's or CDI's own object. They are empty if that is not in the repository."""
    for install in everywhere(cluster, (group, kind)):
        return install.spec.map("configuration") or install.spec.map("config")
    return Map.of(Origin.at(Place(".")))


def data_volume(context: Context) -> Iterator[Workload]:
    return _volume(context, context.owner.spec, "")


def _volume(context: Context, spec: Map, part: str) -> Iterator[Workload]:
    owner, written = context.owner, spec.map("storage") or spec.map("pvc")
    if (part or owner.name) in context.cluster.named(context.namespace.name, CLAIM):  # as in a cluster's export
        return
    if not written.map("resources", "requests"):
        message = f"the claim of {owner} is not counted: it takes the size of its source"
        context.gap(Cause.CLAIM_SIZED_BY_SOURCE, message, spec.origin("storage"), "set resources.requests.storage")
        return
    claim = read_claim(context, Map.of(written.origin(), {"spec": written}), part or owner.name)
    is_block = written.text("volumeMode") == "Block"
    if "storage" in spec and written.text("volumeMode") == "Filesystem":
        claim = _on_a_filesystem(claim)
    yield Workload(owner, Counts.fixed(1, claim.origin), "claim", claims=(claim,), part=part)
    source, extra = spec.map("source"), []
    if source.keys().isdisjoint(("http", "registry", "s3", "gcs", "upload")):
        return
    if _is_csi(context, claim):
        extra.append(claim._replace(name="prime"))
    from_registry = "registry" in source and source.map("registry").text("pullMethod") != "node"
    if from_registry or "upload" in source or spec.text("contentType") == "archive":
        extra.append((_on_a_filesystem(claim) if is_block else claim)._replace(name="scratch"))
    origin, field = spec.origin("source"), "config.podResourceRequirements in the CDI object"
    configured = _configuration(context.cluster, *_CDI).map("podResourceRequirements")
    size = Size(*read_requirements(context, configured)).over(
        Size.fixed(*_IMPORTER, origin, f"CDI's default for {field}")
    )
    importer = injected("importer", ContainerRole.REGULAR, origin, f"set {field}", *size)
    pod = Pod((importer,), Map.of(origin), Map.of(origin), priority_class=priority_class(context, spec))
    counts = Counts(0, 0, origin, origin, per_run=True)
    yield Workload(owner, counts, "import", (pod,), tuple(extra), part=f"{part} import".strip())


def _on_a_filesystem(claim: Claim) -> Claim:
    if claim.storage is None:
        return claim
    larger = round_up(divide_up(round_up(claim.storage.value, MEBI) * _FILESYSTEM_PERCENT, 100), ONE)
    return claim._replace(storage=claim.storage._replace(value=larger, source="its size, plus filesystem overhead"))


def _is_csi(context: Context, claim: Claim) -> bool:
    """Whether a claim is on a CSI class, where the import fills a second claim whose volume then moves to it."""
    found = context.cluster.named(None, STORAGE_CLASS).get(claim.storage_class)
    return not (found and found.body.text("provisioner").startswith(_NOT_CSI))


READERS: dict[GroupKind, WorkloadReader] = {
    _DATA_VOLUME: data_volume,
    (_GROUP, "VirtualMachine"): machine,
    (_GROUP, "VirtualMachineInstance"): machine,
}
