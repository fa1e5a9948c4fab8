"""The AutoscalingRunnerSet that the chart `gha-runner-scale-set` writes, made from a release's values alone.

Only what a quota counts is here: containers, volumes and bounds, and not the environment or the mounts.
"""

from quota_lint.config.settings import Version
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq, is_placeholder
from quota_lint.render.helm.release import Release

CHART = "gha-runner-scale-set"
KUBERNETES_MODE = "actions.github.com/cleanup-kubernetes-mode-role-name"  # marks a set whose jobs start pods

_API_VERSION, _KIND = "actions.github.com/v1alpha1", "AutoscalingRunnerSet"
_DEFAULT_RUNNER = {"name": "runner", "image": "ghcr.io/actions/actions-runner:latest"}
_NATIVE_SIDECARS = (1, 29)


def from_values(release: Release, values: Map, version: Version) -> Object:
    """The AutoscalingRunnerSet for these values. Raises InputError for one of the wrong type."""
    name = (values.text("runnerScaleSetName") or release.name).replace("_", "-")
    namespace, origin = values.text("namespaceOverride") or release.namespace, release.origin
    spec = Map.of(values.origin()).put("template", _template(values, version), values.origin("template"))
    if values.get("listenerTemplate"):
        spec.put("listenerTemplate", values.map("listenerTemplate"), values.origin("listenerTemplate"))
    for key in ("minRunners", "maxRunners"):
        bound = values.get(key)
        if type(bound) in (int, float):  # the chart drops a quoted number
            spec.put(key, int(values[key]), values.origin(key))
        elif is_placeholder(bound):
            spec.put(key, bound, values.origin(key))
    metadata = {"name": name, "namespace": namespace} | {key: values.map(key) for key in ("labels", "annotations")}
    if (mode := values.map("containerMode")).text("type").startswith("kubernetes"):
        metadata["annotations"] = values.map("annotations").fork().put(KUBERNETES_MODE, name, mode.origin("type"))
    body = Map.of(origin, {"apiVersion": _API_VERSION, "kind": _KIND, "metadata": metadata})
    return Object(_API_VERSION, _KIND, name, namespace, origin, body.put("spec", spec, values.origin()))


def _template(values: Map, version: Version) -> Map:
    template, mode = values.map("template"), values.map("containerMode")
    pod = template.map("spec").fork()
    if "containers" not in pod:
        pod.put("containers", Seq.of(pod.origin(), [_DEFAULT_RUNNER]), pod.origin())
    if not pod.get("restartPolicy"):
        pod.put("restartPolicy", "Never", pod.origin())
    if mode.text("type") == "dind":
        _add_docker(pod, mode.origin("type"), version)
    elif mode.text("type") == "kubernetes" and not _named(pod, "volumes", "work"):
        claim, origin = mode.map("kubernetesModeWorkVolumeClaim"), mode.origin("kubernetesModeWorkVolumeClaim")
        _arrange(
            pod, "volumes", [Map.of(origin, {"name": "work", "ephemeral": {"volumeClaimTemplate": {"spec": claim}}})]
        )
    return template.fork().put("spec", pod, template.origin("spec"))


def _add_docker(pod: Map, origin: Origin, version: Version) -> None:
    """Adds the chart's own `dind`, which has no resources, and takes the place of one in the values."""
    runners = _named(pod, "containers", "runner")
    externals = Map.of(origin, {"name": "init-dind-externals", "image": runners[0].get("image") if runners else None})
    docker = Map.of(origin, {"name": "dind", "image": "docker:dind"})
    if version >= _NATIVE_SIDECARS:
        _arrange(pod, "initContainers", [externals, docker.put("restartPolicy", "Always", origin)])
        _arrange(pod, "containers", runners, without=("runner", "dind"))
    else:
        _arrange(pod, "initContainers", [externals])
        _arrange(pod, "containers", [*runners, docker], without=("runner", "dind"))


def _named(pod: Map, key: str, name: str) -> list[Map]:
    return [item for item in pod.maps(key) if item.get("name") == name]


def _arrange(pod: Map, key: str, first: list[Map], without: tuple[str, ...] = ()) -> None:
    items = first + [item for item in pod.maps(key) if item.get("name") not in without]
    pod.put(key, pod.seq(key).holding((item, item.origin()) for item in items), pod.origin(key))
