"""Argo Rollouts and OpenShift's DeploymentConfig."""

from collections.abc import Iterator

from quota_lint.config.fields import Cursor
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Severity
from quota_lint.model.objects import DEPLOYMENT, GroupKind, Object
from quota_lint.model.pods import Container, ContainerRole, Name, Pod
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Rollout, Workload
from quota_lint.workloads.autoscalers import scaler
from quota_lint.workloads.context import Context, Scaler, ScalerReader, WorkloadReader, name_at
from quota_lint.workloads.core import revisions
from quota_lint.workloads.scaling import replicas, rolling_as
from quota_lint.workloads.shapes import injected, read_requirements, read_template

_ROLLOUT = ("argoproj.io", "Rollout")
_POD_TEMPLATE = "PodTemplate"
_SHARED_ANALYSIS = ("argoproj.io", "ClusterAnalysisTemplate")
_ANALYSES = (
    "blueGreen.prePromotionAnalysis.templates",
    "blueGreen.postPromotionAnalysis.templates",
    "canary.analysis.templates",
    "canary.steps[*].analysis.templates",
    "canary.steps[*].experiment.analyses",
)


def rollout(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    counts, template = context.scaled(replicas(spec)), spec.map("template")
    if reference := spec.map("workloadRef"):
        if (name := name_at(reference)) is None:
            raise InputError("workloadRef has no name", reference.origin())
        if (source := context.find(_referred_kind(reference), name)) is None:
            context.unresolved(_referred_kind(reference)[1], name, "its pods are not counted")
            return
        template = _template_of(source)
    pods = (read_template(context, template),)
    yield Workload(context.owner, _updating(context, counts), pods=pods)
    yield revisions(context, spec)
    yield from _experiments(context, pods)
    yield from _shared_analyses(context)


def _experiments(context: Context, pods: tuple[Pod, ...]) -> Iterator[Workload]:
    """The largest experiment step. Its pods run beside the stable ones."""
    steps = [each.map("experiment") for each in context.owner.spec.map("strategy", "canary").maps("steps")]
    sizes = [(sum(each.count("replicas", 1) for each in step.maps("templates")), step.origin()) for step in steps]
    number, origin = max(sizes, key=lambda each: each[0], default=(0, context.owner.origin))
    if number:
        counts = Counts(0, 0, origin, origin, number, Rollout.WHOLE_SURGE, rollout_origin=origin)
        yield Workload(context.owner, counts, pods=pods, part="experiment")


def _shared_analyses(context: Context) -> Iterator[Workload]:
    """The Jobs of the ClusterAnalysisTemplates that it names. An AnalysisTemplate is checked by itself."""
    cursor, owner = Cursor(context.owner.spec.map("strategy")), context.owner
    references = (each for path in _ANALYSES for each in cursor.items({"path": path, "default": []}))
    names = {each.text("templateName"): each for each in references if each.flag("clusterScope")}
    for name in (Name(text, each.origin("templateName")) for text, each in names.items()):
        if (found := context.find(_SHARED_ANALYSIS, name)) is None:
            context.unresolved(_SHARED_ANALYSIS[1], name, "any Jobs that it runs are not checked", Severity.NOTE)
            continue
        for metric in found.spec.maps("metrics"):
            if job := metric.map("provider", "job"):
                counts = Counts(0, 0, name.origin, name.origin, per_run=True)
                pods = (read_template(context, job.map("spec", "template")),)
                yield Workload(owner, counts, "run", pods, part=f"analysis {metric.text('name')}")


def retired_workload(context: Context) -> Iterator[Scaler]:
    """Scales down the Deployment whose template a Rollout uses, if the Rollout takes over from it."""
    reference = context.owner.spec.map("workloadRef")
    retires = reference.text("scaleDown") in ("onsuccess", "progressively")
    if retires and reference.text("name") in context.cluster.named(context.namespace.name, DEPLOYMENT):
        yield scaler(context, reference, Counts.fixed(0, reference.origin("scaleDown")))


def _referred_kind(reference: Map) -> GroupKind:
    kind = reference.text("kind", "Deployment")
    return "" if kind == _POD_TEMPLATE else "apps", kind


def _template_of(source: Object) -> Map:
    return (source.body if source.kind == _POD_TEMPLATE else source.spec).map("template")


def _updating(context: Context, counts: Counts) -> Counts:
    strategy = context.owner.spec.map("strategy")
    canary = strategy.map("canary")
    if strategy.get("blueGreen") is None and canary.get("trafficRouting") is None:
        return rolling_as(counts, canary)
    field = strategy.origin("blueGreen") if "blueGreen" in strategy else canary.origin("trafficRouting")
    doubled = counts._replace(surge=counts.known_ceiling, rollout=Rollout.SECOND_SET, rollout_origin=field)
    causes = [step.origin("setCanaryScale") for step in canary.maps("steps") if _outgrows(step, counts)]
    if canary.flag("dynamicStableScale"):
        causes.append(canary.origin("dynamicStableScale"))
        doubled = doubled._replace(rollout=Rollout.ONE_MORE)
    if causes:
        message = f"the peak of {context.owner} depends on its steps, and is taken to be twice its replicas"
        context.gap(Cause.CANARY_STEPS, message, causes[0])
    return doubled


def _outgrows(step: Map, counts: Counts) -> bool:
    scale = step.map("setCanaryScale")
    return scale.count("replicas", 0) > counts.steady or scale.count("weight", 0) > 100


def deployment_config(context: Context) -> Iterator[Workload]:
    owner, spec = context.owner, context.owner.spec
    counts, strategy = context.scaled(replicas(spec)), spec.map("strategy")
    pod = read_template(context, spec.map("template"))
    if spec.flag("test"):
        counts = Counts.up_to(counts.ceiling, counts.ceiling_origin)
    elif strategy.text("type", "Rolling") == "Rolling":
        counts = rolling_as(counts, strategy.map("rollingParams"))
    yield Workload(owner, counts, pods=(pod,))
    size = read_requirements(context, strategy.map("resources"))
    deployer = injected(
        "deployment", ContainerRole.REGULAR, strategy.origin("resources"), "set spec.strategy.resources", *size
    )
    yield _during_rollout(context, "deployer", deployer)
    hooked = {
        strategy.map(params, hook, "execNewPod").text("containerName", pod.containers[-1].name)
        for params in ("rollingParams", "recreateParams")
        for hook in ("pre", "mid", "post")
        if strategy.map(params, hook, "execNewPod")
    }
    yield from (
        _during_rollout(context, f"hook in {each.name}", each) for each in pod.containers if each.name in hooked
    )


def _during_rollout(context: Context, part: str, container: Container) -> Workload:
    strategy, origin = context.owner.spec.map("strategy"), container.origin
    priority = context.cluster.default_priority_class
    pod = Pod((container,), Map.of(origin), strategy, priority_class=priority, has_deadline=True)
    return Workload(context.owner, Counts(0, 0, origin, origin, 1, Rollout.WHOLE_SURGE), pods=(pod,), part=part)


READERS: dict[GroupKind, WorkloadReader] = {
    _ROLLOUT: rollout,
    ("apps.openshift.io", "DeploymentConfig"): deployment_config,
    ("", "DeploymentConfig"): deployment_config,  # as older manifests spell it
}
SCALERS: dict[GroupKind, ScalerReader] = {_ROLLOUT: retired_workload}
