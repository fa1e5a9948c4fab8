"""Every field of an Application and an ApplicationSet, and what is done with it."""

from quota_lint.deploy.deployers.fields import Fields

_RENDERERS = {
    "helm": Fields(
        "releaseName namespace valueFiles ignoreMissingValueFiles values valuesObject kubeVersion apiVersions "
        "skipCrds skipTests skipSchemaValidation",
        harmless="version passCredentials",
        parameters=Fields("name value forceString"),
        fileParameters=Fields("name path"),
    ),
    "kustomize": Fields(
        "namespace namePrefix nameSuffix images components ignoreMissingComponents kubeVersion apiVersions "
        "commonLabels forceCommonLabels labelWithoutSelector labelIncludeTemplates "
        "commonAnnotations forceCommonAnnotations commonAnnotationsEnvsubst",
        harmless="version",
        replicas=Fields("name count"),
        patches=Fields("path patch target options"),
    ),
    # Each Jsonnet file is a gap, whatever the options for it.
    "directory": Fields("recurse include exclude disableExtensionFilter", harmless="jsonnet"),
}

SOURCE = Fields("repoURL path chart targetRevision tagPrefix ref plugin", "name", None, **_RENDERERS)

APPLICATION_SPEC = Fields(
    "project",
    harmless="ignoreDifferences info revisionHistoryLimit",
    source=SOURCE,
    sources=SOURCE,
    sourceHydrator=Fields(
        harmless="syncSource hydrateTo",  # these only say where the manifests are kept on their way
        drySource=Fields("repoURL path targetRevision plugin", "", None, **_RENDERERS),
    ),
    destination=Fields("server name namespace"),
    syncPolicy=Fields(
        "syncOptions",
        # The last two are an ApplicationSet's, and are often written here by mistake.
        harmless="automated retry preserveResourcesOnDeletion applicationsSync",
        managedNamespaceMetadata=Fields("labels annotations"),
    ),
)

_SELECTOR = Fields("matchLabels", matchExpressions=Fields("key operator values"))

# These ask a service for their rows, which is a gap whatever else they set.
EXTERNAL_GENERATORS = ("scmProvider", "pullRequest", "clusterDecisionResource", "plugin")

# The generators of a matrix or a merge are checked when they are run, and a template as an Application.
GENERATOR = Fields(
    " ".join(EXTERNAL_GENERATORS),
    selector=_SELECTOR,
    list=Fields("elements elementsYaml template"),
    clusters=Fields("values flatList template", selector=_SELECTOR),
    git=Fields(
        "repoURL revision pathParamPrefix values template",
        harmless="requeueAfterSeconds",
        directories=Fields("path exclude"),
        files=Fields("path exclude"),
    ),
    matrix=Fields("generators template"),
    merge=Fields("generators mergeKeys template"),
)

APPLICATION_SET_SPEC = Fields(
    "generators goTemplate goTemplateOptions templatePatch",
    harmless="syncPolicy strategy preservedFields ignoreApplicationDifferences applyNestedSelectors",
    template=Fields("spec", metadata=Fields("name", harmless="namespace labels annotations finalizers")),
)
