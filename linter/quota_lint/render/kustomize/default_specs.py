"""The field specs that Kustomize starts with.

Each line is `kinds: paths`, where a kind is `[group/][version/]Kind` or `*`. A path that ends in `+` is created, and
`{a,b}` stands for each of its parts. POD and TEMPLATE are the kind's own way to its pod spec and pod template.
"""

from collections.abc import Iterator
from functools import cache

from quota_lint.model.regex import regex
from quota_lint.render.kustomize.fieldspecs import FieldSpec, FieldSpecs, in_order, split_path
from quota_lint.render.kustomize.kinds import Gvk

_TEMPLATES = {"Pod": "", "PodTemplate": "template", "CronJob": "spec/jobTemplate/spec/template"}
_RBAC = "rbac.authorization.k8s.io"
_ADMISSION = "admissionregistration.k8s.io"
_CONTAINERS = "POD/{containers,initContainers}"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm"
_AFFINITY = f"affinity/pod{{,Anti}}Affinity/{{{_PREFERRED},requiredDuringSchedulingIgnoredDuringExecution}}"
_READERS = "v1/Pod PodTemplate Deployment ReplicaSet DaemonSet StatefulSet Job CronJob"
_RUNNERS = "Pod StatefulSet Deployment ReplicationController CronJob Job DaemonSet"

_TEMPLATE_LABELS = """
    *: metadata/labels+
    v1/ReplicationController Deployment ReplicaSet DaemonSet: TEMPLATE/metadata/labels+
    apps/StatefulSet batch/Job batch/CronJob: TEMPLATE/metadata/labels+
    apps/StatefulSet: spec/volumeClaimTemplates[]/metadata/labels+
    batch/CronJob: spec/jobTemplate/metadata/labels+"""

_SECTIONS = {
    "namePrefix": "*: metadata/name",
    "nameSuffix": "*: metadata/name",
    "namespace": """
        Namespace: metadata/name+
        apiregistration.k8s.io/APIService: spec/service/namespace+
        apiextensions.k8s.io/CustomResourceDefinition: spec/conversion/webhook/clientConfig/service/namespace""",
    "labels": "",
    "templateLabels": _TEMPLATE_LABELS,
    "commonLabels": f"""{_TEMPLATE_LABELS}
        v1/Service v1/ReplicationController: spec/selector+
        Deployment ReplicaSet DaemonSet apps/StatefulSet: spec/selector/matchLabels+
        apps/Deployment apps/StatefulSet: POD/{_AFFINITY}/labelSelector/matchLabels
        apps/Deployment apps/StatefulSet: POD/topologySpreadConstraints/labelSelector/matchLabels
        batch/Job policy/PodDisruptionBudget: spec/selector/matchLabels
        batch/CronJob: spec/jobTemplate/spec/selector/matchLabels
        networking.k8s.io/NetworkPolicy: spec/{{,ingress/from/,egress/to/}}podSelector/matchLabels""",
    "commonAnnotations": """
        *: metadata/annotations+
        v1/ReplicationController Deployment ReplicaSet DaemonSet StatefulSet: TEMPLATE/metadata/annotations+
        batch/Job batch/CronJob: TEMPLATE/metadata/annotations+
        batch/CronJob: spec/jobTemplate/metadata/annotations+""",
    "replicas": "Deployment ReplicationController ReplicaSet StatefulSet: spec/replicas+",
    "images": "*: spec/{,template/spec/}{containers[]/image,initContainers[]/image,volumes[]/image/reference}+",
    "varReference": f"""
        *: metadata/{{labels,annotations}}
        Pod Deployment ReplicaSet DaemonSet StatefulSet Job CronJob: {_CONTAINERS}/{{args,command,env/value}}
        Pod Deployment ReplicaSet DaemonSet StatefulSet Job CronJob: {_CONTAINERS}/volumeMounts/mountPath
        Pod Deployment ReplicaSet DaemonSet Job: POD/volumes/nfs/server
        CronJob: TEMPLATE/volumes/nfs/server
        StatefulSet: spec/volumeClaimTemplates/spec/nfs/server
        PersistentVolume: spec/nfs/server
        Deployment: TEMPLATE/metadata/annotations
        Ingress: spec/rules/host spec/tls/{{hosts,secretName}}
        Service: spec/ports/{{port,targetPort}}""",
}

# By the kinds that are referred to.
_NAME_REFERENCES = {
    "Deployment ReplicationController ReplicaSet StatefulSet": "HorizontalPodAutoscaler: spec/scaleTargetRef/name",
    "v1/ConfigMap": rf"""
        {_READERS}: POD/volumes/{{,projected/sources/}}configMap/name
        {_READERS}: {_CONTAINERS}/{{env/valueFrom/configMapKeyRef,envFrom/configMapRef}}/name
        Node: spec/configSource/configMap
        Role ClusterRole: rules/resourceNames
        Ingress: metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap""",
    "v1/Secret": rf"""
        {_READERS}: POD/volumes/{{secret/secretName,projected/sources/secret/name}} POD/imagePullSecrets/name
        {_READERS}: {_CONTAINERS}/{{env/valueFrom/secretKeyRef,envFrom/secretRef}}/name
        Ingress: spec/tls/secretName metadata/annotations/{{,nginx.}}ingress.kubernetes.io\/auth-secret
        Ingress: metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret
        ServiceAccount: imagePullSecrets/name
        StorageClass: parameters/{{secretName,adminSecretName,userSecretName,secretRef}}
        Role ClusterRole: rules/resourceNames
        serving.knative.dev/v1/Service: POD/containers/env/valueFrom/secretKeyRef/name
        PersistentVolume: spec/azureFile/secretName""",
    "v1/Service": f"""
        apps/StatefulSet: spec/serviceName
        Ingress: spec/{{,rules/http/paths/}}backend/serviceName
        Ingress: spec/{{defaultBackend,rules/http/paths/backend}}/service/name
        apiregistration.k8s.io/APIService: spec/service/name
        {_ADMISSION}/ValidatingWebhookConfiguration: webhooks/clientConfig/service
        {_ADMISSION}/MutatingWebhookConfiguration: webhooks/clientConfig/service""",
    f"{_RBAC}/Role": f"{_RBAC}/RoleBinding: roleRef/name",
    f"{_RBAC}/ClusterRole": f"{_RBAC}/RoleBinding {_RBAC}/ClusterRoleBinding: roleRef/name",
    "v1/ServiceAccount": f"""
        {_RBAC}/RoleBinding {_RBAC}/ClusterRoleBinding: subjects
        {_RUNNERS}: POD/serviceAccountName""",
    "v1/PersistentVolumeClaim": f"{_RUNNERS}: POD/volumes/persistentVolumeClaim/claimName",
    "v1/PersistentVolume": """
        PersistentVolumeClaim: spec/volumeName
        ClusterRole: rules/resourceNames""",
    "storage.k8s.io/v1/StorageClass": """
        PersistentVolume PersistentVolumeClaim: spec/storageClassName
        StatefulSet: spec/volumeClaimTemplates/spec/storageClassName""",
    "scheduling.k8s.io/v1/PriorityClass": f"{_RUNNERS}: POD/priorityClassName",
    f"{_ADMISSION}/ValidatingAdmissionPolicy": f"{_ADMISSION}/ValidatingAdmissionPolicyBinding: spec/policyName",
}

_CHOICE = regex(r"\{([^{}]*)\}")


@cache
def default_specs(section: str) -> FieldSpecs:
    if section != "nameReference":
        return FieldSpecs(in_order(_parse(_SECTIONS[section], Gvk())))
    tables = ((_gvk(kind), table) for kinds, table in _NAME_REFERENCES.items() for kind in kinds.split())
    return FieldSpecs(in_order(spec for refers_to, table in tables for spec in _parse(table, refers_to)))


def _parse(table: str, refers_to: Gvk) -> Iterator[FieldSpec]:
    for line in table.strip().splitlines():
        kinds, _, patterns = line.partition(":")
        paths = [path for pattern in patterns.split() for path in _choices(pattern)]
        for gvk in map(_gvk, kinds.split()):
            template = _TEMPLATES.get(gvk.kind, "spec/template")
            for path in paths:
                whole = path.replace("POD", "TEMPLATE/spec").replace("TEMPLATE", template).rstrip("+")
                yield FieldSpec(gvk, split_path(whole), path.endswith("+"), refers_to)


def _choices(pattern: str) -> list[str]:
    found = _CHOICE.search(pattern)
    if not found:
        return [pattern]
    return [path for part in found[1].split(",") for path in _choices(pattern.replace(found[0], part, 1))]


def _gvk(text: str) -> Gvk:
    *qualifiers, kind = text.split("/")
    group = next((part for part in qualifiers if part != "v1"), "")
    return Gvk(group, "v1" if "v1" in qualifiers else "", kind.strip("*"))
