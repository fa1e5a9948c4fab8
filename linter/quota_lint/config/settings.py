"""What .quota-lint.yaml says. Its paths are resolved to paths from the boundary, and its values keep their origins."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from quota_lint.config.externals import External
from quota_lint.config.osc import OscSettings
from quota_lint.config.paths import PathPattern
from quota_lint.model.origin import Origin, Place
from quota_lint.model.pods import Name, Resources
from quota_lint.model.quantity import Quantity
from quota_lint.model.values import Map

CONFIG_NAME = ".quota-lint.yaml"
CONFIG_NAMES = (CONFIG_NAME, ".quota-lint.yml")

PathTest = Callable[[str], bool]
Version = tuple[int, int]

_EMPTY = Map.of(Origin.at(Place(CONFIG_NAME)))


class ClusterSettings(NamedTuple):
    """Facts about the cluster of this name. With `paths`, the cluster is stated outright."""

    name: str
    origin: Origin
    paths: list[str]  # overlays, charts, folders or files; any Flux or Argo CD objects in them are followed
    nodes: int | None
    variables: Map  # Flux variables kept outside git
    server: str  # as Argo CD knows it
    labels: Map  # for Argo CD's `clusters` generator
    annotations: Map
    capacity: Resources  # what its nodes can allocate


class ChartSettings(NamedTuple):
    chart: str  # the chart's name, or its folder as the config writes it
    folder: str | None  # that folder resolved, if `chart` names one
    origin: Origin
    release: str  # empty for every release
    cluster: str  # empty for every cluster
    path: str | None  # a folder to use in place of a remote chart
    values: list[Map]  # laid over the deployer's own, in order


class Override(NamedTuple):
    """Settings for the findings that match each of the three lists that is not empty."""

    paths: list[PathPattern]
    clusters: list[Name]
    namespaces: list[Name]
    rules: Map
    parameters: Map


class Ignore(NamedTuple):
    rule: str
    reason: str
    origin: Origin
    paths: list[PathPattern]  # none for every path
    cluster: str
    namespace: str


class Reservation(NamedTuple):
    """Room kept for what git does not show. Empty fields match anything."""

    cluster: str
    namespace: str
    quota: str
    reason: str
    amounts: Mapping[str, Quantity]
    origin: Origin


class Config(NamedTuple):
    path: str = ""  # of the file that was read, if any
    folder: str = "."
    excludes: PathTest | None = None
    fail_on: str = "warning"
    reads_baseline: bool = True  # only the command line turns this off
    kubernetes_version: Version = (1, 34)
    platform: str = ""  # `gke` or `other`; if empty, the manifests decide
    namespace: str = ""  # for objects that are given none
    wrapper_delivery: str = "auto"
    rules: Map = _EMPTY  # rule id -> severity, `on` or `off`
    parameters: Map = _EMPTY  # rule id -> name -> value
    overrides: tuple[Override, ...] = ()
    ignores: tuple[Ignore, ...] = ()
    reservations: tuple[Reservation, ...] = ()
    storage_classes: Map = _EMPTY
    policy_paths: tuple[str, ...] = ()
    workload_paths: tuple[str, ...] = ()
    clusters: tuple[ClusterSettings, ...] = ()
    variables: Map = _EMPTY  # for every cluster; a cluster's own win
    charts: tuple[ChartSettings, ...] = ()
    osc: OscSettings = OscSettings((), _EMPTY, _EMPTY)
    externals: tuple[External, ...] = ()  # the config's `with`, then the command line's

    def is_external(self, path: str) -> bool:
        """Whether a path is in a checkout or an export on disk that `with` names."""
        return any(f"{path}/".startswith(f"{each.path}/") for each in self.externals if not each.git)
