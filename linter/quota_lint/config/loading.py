"""Reads .quota-lint.yaml. Any mistake in it raises InputError."""

import posixpath
import re
from collections.abc import Iterator

from quota_lint.config.externals import External
from quota_lint.config.osc import AccountSettings, OscSettings, osc_amounts
from quota_lint.config.paths import PathIndex, read_patterns
from quota_lint.config.settings import (
    CONFIG_NAMES,
    ChartSettings,
    ClusterSettings,
    Config,
    Ignore,
    Override,
    Reservation,
    Version,
)
from quota_lint.config.validation import validate
from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.pods import Amount, Name
from quota_lint.model.quantity import Quantity, parse_quantity
from quota_lint.model.values import Map
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import Tree, join, parent

OLDEST_VERSION = (1, 29)


def find_config(tree: Tree, folder: str) -> str | None:
    """The nearest config at or above `folder`."""
    while True:
        found = {tree.real(path): path for name in CONFIG_NAMES if tree.type_of(path := join(folder, name))}
        if len(found) > 1:
            message = f"{CONFIG_NAMES[0]} is here too, and only one config is read; merge the two"
            raise InputError(message, Origin.at(Place(join(folder, CONFIG_NAMES[1]))))
        if found:
            return next(iter(found))
        if folder == ".":
            return None
        folder = parent(folder)


def parse_version(text: str) -> Version:
    found = re.fullmatch(r"v?1\.(\d{1,3})(?:\.\d+\S*)?", text)
    if not found or (1, int(found[1])) < OLDEST_VERSION:
        raise ValueError(f"the Kubernetes version must be 1.{OLDEST_VERSION[1]} or newer, written like 1.34")
    return 1, int(found[1])


def load_config(reader: Reader, path: str, folder: str) -> Config:
    """The config in the file `path`, whose own paths are relative to `folder`."""
    return read_config(reader, reader.settings(path, Dialect.KUSTOMIZE), folder)  # in which `off` is a word


def read_config(reader: Reader, settings: Map, folder: str) -> Config:
    validate(settings, "config")
    return _Loader(reader, folder).load(settings)


class _Loader:
    def __init__(self, reader: Reader, folder: str) -> None:
        self._reader = reader
        self._folder = folder

    def load(self, settings: Map) -> Config:
        defaults, classes = Config(), settings.map("storage-classes")
        clusters = settings.map("clusters")
        excluded = read_patterns(settings, "exclude")
        if "pattern" in classes:
            compile_pattern(classes["pattern"], classes.origin("pattern"))
        return Config(
            path=settings.origin().path,
            folder=self._folder,
            excludes=PathIndex(self._folder, [excluded]).covers if excluded else None,
            fail_on=settings.text("fail-on", defaults.fail_on),
            kubernetes_version=_version(settings) or defaults.kubernetes_version,
            platform=settings.text("platform"),
            namespace=settings.text("namespace"),
            wrapper_delivery=settings.map("gateway").text("wrapper-delivery", defaults.wrapper_delivery),
            rules=settings.map("rules"),
            parameters=settings.map("parameters"),
            overrides=tuple(_override(each) for each in settings.maps("overrides") if each.get("paths") != []),
            ignores=tuple(map(self._ignore, settings.maps("ignore"))),
            reservations=tuple(map(_reservation, settings.maps("reserved"))),
            storage_classes=classes,
            policy_paths=tuple(self._paths(settings, "policies")),
            workload_paths=tuple(self._paths(settings, "workloads")),
            clusters=self._clusters(settings),
            variables=settings.map("variables"),
            charts=tuple(map(self._chart, settings.maps("charts"))),
            osc=_osc(settings.map("osc")),
            externals=(
                *self._externals(settings, ""),
                *(each for name in clusters for each in self._externals(clusters.map(name), name)),
            ),
        )

    def _externals(self, holder: Map, cluster: str) -> Iterator[External]:
        for entry, origin in holder.seq("with").entries():
            if isinstance(entry, Map):
                yield External(entry.text("path", "."), entry.origin("git"), cluster, entry["git"], entry.text("ref"))
            else:
                yield External(self._path(entry, origin), origin, cluster)

    def _clusters(self, settings: Map) -> tuple[ClusterSettings, ...]:
        """The clusters that the config describes. Each OSC Shoot with folders is one too."""
        stated, shoots = settings.map("clusters"), settings.map("osc", "shoots")
        return tuple(
            ClusterSettings(
                name=name,
                origin=(stated if name in stated else shoots).origin(name),
                paths=self._paths(entry := stated.map(name), "paths") + self._paths(shoots, name),
                nodes=entry.count("nodes"),
                variables=entry.map("variables"),
                server=entry.text("server"),
                labels=entry.map("labels"),
                annotations=entry.map("annotations"),
                capacity=_amounts(entry.map("capacity")),
            )
            for name in stated | shoots
        )

    def _chart(self, entry: Map) -> ChartSettings:
        tree, origin = self._reader.tree, entry.origin("chart")
        folder = tree.resolve(self._folder, entry["chart"], origin)
        files = [self._reader.settings(path) for path in self._paths(entry, "value-files")]
        return ChartSettings(
            chart=entry["chart"],
            folder=folder if tree.is_file(join(folder, "Chart.yaml")) else None,
            origin=origin,
            release=entry.text("release"),
            cluster=entry.text("cluster"),
            path=self._path(entry["path"], entry.origin("path")) if "path" in entry else None,
            values=[*files, entry.map("values")] if "values" in entry else files,
        )

    def _ignore(self, entry: Map) -> Ignore:
        paths, origin = read_patterns(entry, "paths"), entry.origin("rule")
        return Ignore(entry["rule"], entry["reason"], origin, paths, entry.text("cluster"), entry.text("namespace"))

    def _paths(self, entry: Map, key: str) -> list[str]:
        return [self._path(reference, origin) for reference, origin in entry.seq(key).entries()]

    def _path(self, reference: str, origin: Origin) -> str:
        path = self._reader.tree.resolve(self._folder, reference, origin)
        if not self._reader.tree.type_of(path):
            raise InputError(f"{posixpath.normpath(reference)} does not exist", origin)
        return path


def _version(settings: Map) -> Version | None:
    if "kubernetes-version" not in settings:
        return None
    origin = settings.origin("kubernetes-version")
    try:
        return parse_version(origin.written.text)  # as a number, 1.30 would be 1.3
    except ValueError as error:
        raise InputError(str(error), origin) from None


def _amounts(written: Map) -> dict[str, Amount]:
    return {name: Amount(config_quantity(written, name), written.origin(name)) for name in written}


def _override(entry: Map) -> Override:
    paths, clusters, namespaces = read_patterns(entry, "paths"), _names(entry, "cluster"), _names(entry, "namespace")
    if not (paths or clusters or namespaces):
        raise InputError("an override needs `paths`, `cluster` or `namespace`", entry.origin())
    if "rules" not in entry and "parameters" not in entry:
        raise InputError("an override needs `rules` or `parameters`", entry.origin())
    return Override(paths, clusters, namespaces, entry.map("rules"), entry.map("parameters"))


def _names(entry: Map, key: str) -> list[Name]:
    if isinstance(entry.get(key), str):
        return [Name(entry[key], entry.origin(key))]
    return [Name(text, origin) for text, origin in entry.seq(key).entries()]


def _reservation(entry: Map) -> Reservation:
    written = entry.map("amounts")
    amounts = {key: config_quantity(written, key) for key in written}
    cluster, namespace, quota, reason = map(entry.text, ("cluster", "namespace", "quota", "reason"))
    return Reservation(cluster, namespace, quota, reason, amounts, entry.origin())


def _osc(settings: Map) -> OscSettings:
    accounts, shoots = settings.maps("accounts"), settings.map("shoots")
    seen = set()
    for binding, origin in (each for account in accounts for each in account.seq("bindings").entries()):
        if binding in seen:
            raise InputError(f"{binding} is listed twice, but a binding has one account", origin)
        seen.add(binding)
    for name in shoots:
        if name.count("/") != 1:
            raise InputError("a Shoot is written as namespace/name, such as garden-shop/prod", shoots.origin(name))
    return OscSettings(tuple(map(_account, accounts)), shoots, settings.map("storageClasses"))


def _account(entry: Map) -> AccountSettings:
    if "usageAtCreation" in entry and "shootLimit" not in entry:
        raise InputError(
            "`usageAtCreation` needs `shootLimit`, whose limits it raises", entry.origin("usageAtCreation")
        )
    amounts = [
        {key: Amount(config_quantity(at, field), at.origin(field)) for key, at, field in osc_amounts(entry.map(name))}
        for name in ("limits", "usageAtCreation", "usedElsewhere")
    ]
    shoot_limit = int(entry["shootLimit"]) if "shootLimit" in entry else None
    return AccountSettings(
        entry.texts("bindings"), entry.origin("bindings"), shoot_limit, entry.origin("shootLimit"), *amounts
    )


def config_quantity(settings: Map, key: str) -> Quantity:
    amount = parse_quantity(settings[key])
    if amount is None or amount < 0:
        raise InputError(f"`{key}` must be a quantity, such as 2, 500m or 4Gi", settings.origin(key))
    return amount
