"""Every field of Flux's kinds, as of Flux 2.9 and in the older API versions. docs/flux.md gives the reasons."""

from quota_lint.deploy.deployers.fields import Fields

_SCHEDULE = "interval retryInterval timeout suspend"
_ACCESS = "secretRef certSecretRef proxySecretRef serviceAccountName provider insecure accessFrom verify"
_HEALTH = "dependsOn wait waitStrategy healthChecks healthCheckExprs"

_REFERENCE = Fields("kind name namespace", "apiVersion")
_METADATA = Fields("labels annotations")
_KUBE_CONFIG = Fields("secretRef configMapRef")
_PATCHES = Fields("patch target")
_EDITS = "patchesStrategicMerge patchesJson6902 images"

_KUSTOMIZATION = Fields(
    f"path targetNamespace namePrefix nameSuffix components ignoreMissingComponents {_EDITS}",
    f"{_SCHEDULE} {_HEALTH} serviceAccountName decryption prune deletionPolicy force validation buildMetadata ignore",
    sourceRef=_REFERENCE,
    kubeConfig=_KUBE_CONFIG,
    commonMetadata=_METADATA,
    patches=_PATCHES,
    postBuild=Fields("substitute substituteStrategy", substituteFrom=Fields("kind name", "optional")),
)

_HELM_CHART = Fields(
    "chart version valuesFiles valuesFile ignoreMissingValuesFiles",
    "interval suspend reconcileStrategy verify accessFrom",
    sourceRef=_REFERENCE,
)
_ACTION = "timeout disableWait disableWaitForJobs serverSideApply"
_APPLYING = f"{_ACTION} strategy remediation disableTakeOwnership disableOpenAPIValidation disableSchemaValidation"
_HELM_RELEASE = Fields(
    "releaseName targetNamespace storageNamespace values postRenderStrategy",
    f"{_SCHEDULE} {_HEALTH} serviceAccountName persistentClient driftDetection maxHistory",
    chart=Fields(harmless="metadata", spec=_HELM_CHART),
    chartRef=_REFERENCE,
    kubeConfig=_KUBE_CONFIG,
    commonMetadata=_METADATA,
    valuesFrom=Fields("kind name valuesKey targetPath optional literal"),
    postRenderers=Fields(kustomize=Fields(_EDITS, patches=_PATCHES)),
    install=Fields("disableHooks crds skipCRDs", f"{_APPLYING} replace createNamespace"),
    upgrade=Fields(
        "disableHooks crds",
        f"{_APPLYING} force cleanupOnFail chartNameChangeStrategy",
        {"preserveValues": "so it keeps values of earlier releases that git no longer shows"},
    ),
    rollback=Fields("disableHooks", f"{_ACTION} recreate force cleanupOnFail"),
    uninstall=Fields("disableHooks", "timeout disableWait keepHistory deletionPropagation"),
    test=Fields("enable", "timeout ignoreFailures", filters=Fields("name exclude")),
)

SPECS = {
    "Kustomization": _KUSTOMIZATION,
    "HelmRelease": _HELM_RELEASE,
    "HelmChart": _HELM_CHART,
    "HelmRepository": Fields("url", f"{_SCHEDULE} {_ACCESS} type passCredentials"),
    "GitRepository": Fields(
        "url ignore sparseCheckout recurseSubmodules",
        f"{_SCHEDULE} {_ACCESS} gitImplementation",
        ref=Fields("commit name semver tag branch"),
        include=Fields("repository fromPath toPath"),
    ),
    "OCIRepository": Fields(
        "url ignore",
        f"{_SCHEDULE} {_ACCESS} layerSelector",
        ref=Fields("digest semver tag", unfollowed={"semverFilter": "so it may pick another version than `fetch`"}),
    ),
    "ArtifactGenerator": Fields(
        "pathPattern",
        "commonMetadata",
        sources=Fields("alias kind name namespace"),
        artifacts=Fields("name", "revision originRevision", copy=Fields("from to exclude strategy")),
    ),
}
