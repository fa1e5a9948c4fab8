"""The workloads that the entries of a definition's `makes` give for one object."""

from collections import Counter
from collections.abc import Iterator

from quota_lint.config.fields import Cursor, Slot, UnmatchedPathError, paths_of
from quota_lint.config.workload_format import has_pod
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import LimitError, UnknownValueError
from quota_lint.model.pods import Claim
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import Context
from quota_lint.workloads.defined.pods import read_defined_pod
from quota_lint.workloads.defined.subject import DefinedObject
from quota_lint.workloads.scaling import IntOrPercent, replicas, rolling, updated_by
from quota_lint.workloads.shapes import read_claim, service_objects

RESERVE_FIX = "keep room for it under `reserved` in .quota-lint.yaml"


def read_defined(definition: Map, context: Context) -> None:
    """Adds the workloads, and the gaps, to the namespaces where they run."""
    subject, owner = DefinedObject(definition, context), context.owner
    for part in definition["makes"]:
        try:
            _read_part(subject, part)
        except UnmatchedPathError as error:
            name = f"{owner} ({part['name']})" if "name" in part else owner
            fix = "set the field, or correct the path or give it a default in the kind's definition"
            context.gap(Cause.UNMATCHED_PATH, f"{name} is not counted: {error.message}", error.origin, fix)
    for path, what in definition.map("uncounted").items():
        if subject.cursor.holds(path):
            _report_uncounted(context, what, subject.cursor.place(path))
    subject.report_typos()


def _read_part(subject: DefinedObject, part: Map) -> None:
    cursors = _cursors(subject.cursor, part)
    for number, cursor in enumerate(cursors, 1):
        try:
            _read_item(subject, cursor, part, number if len(cursors) > 1 else None)
        except UnknownValueError as error:  # the other items can still be counted
            subject.context.namespace.record_unreadable(subject.context.owner, error)


def _read_item(subject: DefinedObject, cursor: Cursor, part: Map, number: int | None) -> None:
    if not cursor.applies(part) or not (context := _placed(subject.context, cursor, part)):
        return
    if "uncounted" in part:
        _report_uncounted(context, part["uncounted"], cursor.cause(part.get("when")))
    if has_pod(part) or any(map(part.get, ("claims", "objects", "services"))):
        context.namespace.workloads.append(_workload(subject, context, cursor, part, _part_name(part, cursor, number)))


def _placed(context: Context, cursor: Cursor, part: Map) -> Context | None:
    """The context of the namespace that a part runs in. None if the repository has nothing there."""
    if "namespace" not in part or not (name := cursor.text(part["namespace"])):
        return context
    namespace = context.cluster.namespaces.get(name)
    return context._replace(namespace=namespace) if namespace else None


def _report_uncounted(context: Context, what: str, cause: Slot) -> None:
    message = f"{context.owner} is counted without {what}"
    context.gap(Cause.UNCOUNTED_PART, message, cause[0].origin(cause[1]), RESERVE_FIX)


def _part_name(part: Map, cursor: Cursor, number: int | None) -> str:
    found = cursor._replace(on_miss=None).first(part.get("name-from", "name")) if "each" in part else None
    own = found and found[0][found[1]]
    return " ".join(str(word) for word in (part.get("name"), own if isinstance(own, str) else number) if word)


def _workload(subject: DefinedObject, context: Context, cursor: Cursor, part: Map, name: str) -> Workload:
    pods = (read_defined_pod(subject, context, cursor, part),) if has_pod(part) else ()
    counts = _counts(context, cursor, part)
    if "replicas" in part and "each" not in part and pods:
        counts = context.scaled(counts)
    if "times" in part:
        factor = replicas(*cursor.find(part["times"]))
        counts = factor if counts.steady == counts.ceiling == 1 else counts.times(factor.steady)
    counts = _surging(counts, cursor, part)
    claims = tuple(claim for entry in part.maps("claims") for claim in _claims(context, cursor, entry))
    unit = part.text("unit", "run" if counts.per_run else "pod" if pods else "set")
    return Workload(context.owner, counts, unit, pods, claims, _objects(cursor, part), name)


def _counts(context: Context, cursor: Cursor, part: Map) -> Counts:
    origin = context.owner.origin
    if part.get("per-node"):
        return context.per_node()
    if part.get("per-run"):
        return Counts(0, 0, origin, origin, per_run=True)
    if "replicas" in part:
        return replicas(*cursor.find(part["replicas"]))
    if "max" not in part:
        return Counts.fixed(1, origin)
    low, (holder, key) = replicas(*cursor.find(part.get("min", 0))), cursor.find(part["max"])
    most = holder.count(key)
    return Counts(low.steady if most is None else min(low.steady, most), most, low.steady_origin, holder.origin(key))


def _surging(counts: Counts, cursor: Cursor, part: Map) -> Counts:
    if "strategy" in part:
        counts = updated_by(counts, cursor.map(part["strategy"]))
        return counts if paths_of(part["strategy"]) else counts._replace(rollout_fix="")  # no field can ease it
    if "surge" in part:
        shares = (
            IntOrPercent.read(*cursor.find(part.get(key, 0)), IntOrPercent(0)) for key in ("surge", "unavailable")
        )
        return rolling(counts, *shares)
    return counts


def _claims(context: Context, start: Cursor, entry: Map) -> Iterator[Claim]:
    for cursor in _cursors(start, entry):
        if cursor.applies(entry):
            name = entry.text("name", "" if "template" in entry else "data")
            claims = [read_claim(context, each, name) for each in _claim_templates(cursor, entry)]
            yield from claims * _copies(cursor, entry)


def _copies(cursor: Cursor, entry: Map) -> int:
    holder, key = cursor.find(entry.get("times", 1))
    if (number := holder.count(key, 1)) > limits.POD_CLAIMS:
        raise LimitError(f"{key} is past the limit of {limits.POD_CLAIMS:,} claims for one pod", holder.origin(key))
    return number


def _claim_templates(cursor: Cursor, entry: Map) -> list[Map]:
    if "template" in entry:
        return cursor.items(entry["template"])
    if "spec" in entry:
        return [Map.of(spec.origin(), {"spec": spec}) for spec in cursor.items(entry["spec"])]
    holder, key = cursor.find(entry["size"])
    if holder[key] is None:
        return []
    origin = holder.origin()
    spec = Map.of(origin, {"resources": {"requests": Map.of(origin).put("storage", holder[key], holder.origin(key))}})
    if "class" in entry:
        holder, key = cursor.find(entry["class"])
        if holder[key] is not None:
            spec.put("storageClassName", holder[key], holder.origin(key))
    return [Map.of(origin, {"spec": spec})]


def _objects(start: Cursor, part: Map) -> dict[str, int]:
    objects = Counter({key: start.count(number) for key, number in part.map("objects").items()})
    for entry in part.maps("services"):
        for cursor in _cursors(start, entry):
            if cursor.applies(entry):
                kind = cursor.text(entry["type"]) if "type" in entry else "ClusterIP"
                objects += service_objects(kind, cursor.count(entry.get("ports", 1)))
    return dict(objects)


def _cursors(cursor: Cursor, entry: Map) -> list[Cursor]:
    return [cursor.at(item) for item in cursor.items(entry["each"])] if "each" in entry else [cursor]
