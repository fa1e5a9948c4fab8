"""The kinds that a policy can name without showing one in an example."""

from quota_lint.checks.declarative.shapes import text_of, unless_typo
from quota_lint.model.objects import CLUSTER_SCOPED_KINDS, QUOTA_KINDS, GroupKind
from quota_lint.workloads.readers import READERS, SCALERS

_OTHERS = {
    "": "ConfigMap Endpoints LimitRange PodTemplate Secret Service ServiceAccount",
    "actions-gateway.com": "ActionsGateway EgressProxy RunnerSet RunnerTemplate",
    "actions-gateway.github.com": "ActionsGateway RunnerGroup",
    "actions.github.com": "AutoscalingRunnerSet",
    "actions.summerwind.dev": "Runner RunnerDeployment RunnerSet",
    "apps.openshift.io": "DeploymentConfig",
    "argoproj.io": "Rollout",
    "discovery.k8s.io": "EndpointSlice",
    "fleet.kairon.zyvor.dev": "MachineAutoscaler MachineImportPlan MachineTemplateClaim",
    "kairon.zyvor.dev": "Machine MachineClaim MachineInstanceType MachinePool MachineSet",
    "monitoring.coreos.com": "Alertmanager Prometheus PrometheusAgent ThanosRuler",
    "networking.k8s.io": "Ingress NetworkPolicy",
    "policy": "PodDisruptionBudget",
    "rbac.authorization.k8s.io": "Role RoleBinding",
    "serving.knative.dev": "Configuration Service",
}

KNOWN_KINDS: frozenset[GroupKind] = frozenset(
    {(group, kind) for group, kinds in _OTHERS.items() for kind in kinds.split()}
    | {*READERS, *SCALERS, *QUOTA_KINDS, *CLUSTER_SCOPED_KINDS}
)
KIND = text_of(unless_typo("kind", {kind for _, kind in KNOWN_KINDS}))
