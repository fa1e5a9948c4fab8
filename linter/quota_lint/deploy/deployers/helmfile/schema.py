"""Every field of a state file, and what is done with it."""

from quota_lint.deploy.deployers.fields import Fields

_CHANGES_OBJECTS = "which may change the objects that Helm renders"

# How Helm connects, waits and reports. A release and `helmDefaults` both have these.
_BEHAVIOUR = """
    atomic cascade cleanupOnFail createNamespace deleteTimeout deleteWait devel disableAutoDetectedKubeVersionForDiff
    disableOpenAPIValidation disableValidation enableDNS force forceConflicts helmStuckGrace historyMax
    insecureSkipTLSVerify keyring plainHttp postRendererArgs recreatePods rollbackOnFailure serverSide skipDeps
    skipRefresh skipSchemaValidation suppressOutputLineRegex syncReleaseLabels takeOwnership timeout tillerless
    tillerNamespace tls tlsCACert tlsCert tlsKey trackMode verify wait waitForJobs waitRetries
"""
_UNFOLLOWED = {"postRenderer": _CHANGES_OBJECTS, "reuseValues": "which keeps values that only the cluster has"}
_SET = Fields("name value file values")

RELEASE = Fields(
    """
    apiVersions chart condition conditionTemplate directory env hooks inherit installed installedTemplate jsonPatches
    kubeContext kubeVersion labels missingFileHandler name namespace secrets strategicMergePatches values
    valuesPathPrefix valuesTemplate version
    """,
    _BEHAVIOUR
    + """
    adopt description disableValidationOnInstall forceGoGetter kubedogBurst kubedogQPS missingFileHandlerConfig needs
    skipKinds suppressDiff trackFailedLogs trackFailOnError trackKinds trackLogs trackResources trackTimeout unitTests
    updateStrategy verifyTemplate waitTemplate
    """,
    _UNFOLLOWED
    | dict.fromkeys(("chartPath", "forceNamespace", "transformers"), _CHANGES_OBJECTS)
    | {"dependencies": "whose charts are not rendered"},
    set=_SET,
    setString=_SET,
    setTemplate=_SET,
)

STATE = Fields(
    """
    apiVersions bases chart commonLabels defaultInherit environments helmfiles hooks kubeContext kubeVersion
    lockFilePath missingFileHandler namespace releases repositories templates values
    """,
    "helmBinary kustomizeBinary llm missingFileHandlerConfig",
    helmDefaults=Fields("args kubeContext skipCRDs syncArgs", _BEHAVIOUR + "diffArgs templateArgs", _UNFOLLOWED),
)

ENVIRONMENT = Fields("kubeContext mergeStrategy missingFileHandler secrets values", "missingFileHandlerConfig")
NESTED = Fields("inherits path selectors selectorsInherited values")
