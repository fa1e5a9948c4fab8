"""Why something was not read or cannot be sized."""

from enum import StrEnum, unique


@unique
class Cause(StrEnum):
    """The words by which gaps are grouped. Users see them, in JSON too, and an alert's fingerprint is made of them."""

    # Any input
    BROKEN_INPUT = "broken input"
    PAST_A_LIMIT = "input past a limit"
    LOST_INPUT = "lost input"
    NO_MANIFESTS = "no manifests"
    SUBMODULE = "submodule"
    DANGLING_LINK = "dangling link"
    LFS_POINTER = "Git LFS pointer"
    ENCRYPTED_FILE = "encrypted file"
    FILE_OUTSIDE_GIT = "file kept out of git"
    VALUE_OUTSIDE_GIT = "value kept outside git"
    UNKNOWN_FIELD = "unknown field"
    UNSUPPORTED_FIELD = "unsupported field"

    # Formats that are never evaluated
    TEMPLATE = "template"
    JSONNET = "Jsonnet"
    CUE = "CUE"
    NIX = "Nix"
    TERRAFORM = "Terraform"
    OPENSHIFT_TEMPLATE = "OpenShift Template"
    OTHER_TOOL = "another tool's file"

    # Kustomize
    REMOTE_BASE = "remote base"
    REMOTE_FILE = "remote file"
    KUSTOMIZE_PLUGIN = "Kustomize plugin"
    OLDER_SYNTAX = "Kustomize 4 syntax"
    BASE_ALONE = "base checked alone"

    # Helm
    HELM_NOT_INSTALLED = "helm not installed"
    HELM_DOES_NOT_RUN = "helm does not run"
    REMOTE_CHART = "remote chart"
    CHART_WITHOUT_ADDRESS = "remote chart with no address"
    CHART_BY_NAME = "chart taken by its name"
    CHART_NOT_RENDERED = "chart not rendered"
    CHART_VALUE_MISSING = "chart value missing"
    CHART_FOR_OTHER_VERSION = "chart for another Kubernetes"
    CHART_ASKS_FOR_API = "chart asks for an API"
    CHART_READS_CLUSTER = "chart reads the cluster"
    CHART_DIFFERS_AT_INSTALL = "chart differs at install"
    UNREAD_VALUES = "values out of reach"
    POST_RENDERER = "post-renderer"
    RELEASE_HISTORY = "Helm's release history"

    # Flux, Argo CD, helmfile and k3s
    OTHER_REPOSITORY = "other repository"
    OTHER_SOURCE = "other source"
    OCI_ARTIFACT = "OCI artifact"
    PINNED_REVISION = "pinned revision"
    UNKNOWN_PATH = "path not known"
    CYCLE = "cycle of Kustomizations or Applications"
    UNSET_VARIABLE = "unset variable"
    RESOURCE_SET = "Flux ResourceSet"
    ARGO_PLUGIN = "Argo CD plugin"
    SET_GENERATOR = "ApplicationSet generator"
    SET_TEMPLATE = "ApplicationSet template"
    UNREAD_HELMFILE = "helmfile not evaluated"
    HELMFILE_HOOK = "helmfile hook"
    NO_ENVIRONMENT = "no environment for the cluster"
    K3S_CHART = "k3s HelmChart"

    # What lands where
    LEFT_OUT = "left out"
    NO_NAMESPACE = "no namespace"
    UNKNOWN_CLUSTER = "unknown cluster"
    DEPLOYED_TWICE = "object deployed twice"
    UNPAIRED_QUOTA = "unpaired quota"
    UNPAIRED_WORKLOADS = "unpaired workloads"
    QUOTA_NOT_DEPLOYED = "quota not deployed"
    QUOTA_OUTSIDE_PATH = "quota outside PATH"

    # Workloads
    UNKNOWN_KIND = "unknown kind"
    UNKNOWN_NODE_COUNT = "unknown node count"
    NO_UPPER_BOUND = "no upper bound"
    UNCOUNTED_PART = "part of a workload out of sight"
    ADD_ON_SETTINGS = "add-on settings out of sight"
    UNMATCHED_PATH = "path that matches nothing"
    AUTOSCALER_WITHOUT_TARGET = "autoscaler without its target"
    CANARY_STEPS = "canary sized by its steps"
    OLDER_REVISION = "older revision"
    SIDECAR_BY_PERCENTAGE = "sidecar sized by percentage"
    UNREAD_INSTANCE_TYPE = "instance type out of sight"
    CLAIM_SIZED_BY_SOURCE = "claim sized by its source"
    UNREAD_TASK = "task out of sight"
    RUNNER_PODS = "pods started by runners"
    UNKNOWN_CONTROLLER = "listener of an unknown controller"
    PROXY_SCALED_OUTSIDE = "proxy scaled from outside"
    REFUSED_MAX_WORKERS = "refused maxWorkers"

    # What changes a pod on admission
    UNEVALUATED_MUTATION = "mutation that is not evaluated"
    INJECTOR_WITHOUT_SOURCE = "injector without its source"
    INJECTION_TEMPLATE = "custom injection template"

    # Quotas
    UNSUPPORTED_QUOTA = "unsupported quota"
    QUOTA_SELECTS_NOTHING = "quota that selects nothing"
    UNEVALUATED_QUOTA = "generated quota that is not evaluated"
    UNREAD_RANCHER_PROJECT = "Rancher project out of sight"
    UNUSED_RESERVATION = "unused reservation"
    UNSEEN_USAGE = "usage out of sight"

    # OSC
    UNKNOWN_OSC_LIMITS = "unknown OSC limits"
    REQUEST_WITHOUT_ACCOUNT = "request without its account"
    SHOOT_NOT_FOUND = "Shoot not found"
    SHOOT_WITHOUT_FOLDERS = "Shoot without its folders"
    ASSUMED_STORAGE_TIER = "assumed storage tier"
    UNKNOWN_SNAPSHOT_SIZE = "snapshot of unknown size"

    # A live cluster
    INJECTED_CONTAINER = "injected container"
    LIMIT_RANGES_NOT_EXPORTED = "LimitRanges not in the snapshot"
    USE_NOT_EXPORTED = "live use not exported"
    USE_OF_UNKNOWN_OWNER = "live use of unknown owner"
