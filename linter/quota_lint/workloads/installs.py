"""What the repository shows of how an operator or a mesh is set up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.config.fields import Cursor
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import CONFIG_MAP, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.source.documents import embedded_documents
from quota_lint.source.scalars import Dialect
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster
from quota_lint.workloads.generated import Size


class Product(NamedTuple):
    name: str
    container: str  # the one that it adds to pods
    installers: frozenset[str]  # the names of the charts, repositories, folders and files that install it


def everywhere(cluster: ClusterIndex, kind: GroupKind) -> Iterator[Object]:
    return (each for scope in (None, *cluster.namespaces) for each in cluster.named(scope, kind).values())


def find_setting(cluster: ClusterIndex, setting: Map) -> Object | None:
    """The object that an entry of a definition's `settings` describes."""
    objects = everywhere(cluster, (setting.text("group"), setting["kind"]))
    named = (each for each in objects if setting.get("name", each.name) == each.name)
    found = cluster.marked(named, lambda each: "where" not in setting or Cursor(each.body).holds(setting["where"]))
    return next(iter(found), None)


@per_cluster
def config_data(cluster: ClusterIndex, name: str, namespace_word: str) -> Map | None:
    """The data of the ConfigMap of that name, in any namespace whose own name holds the word."""
    found = (cluster.one_named(each, CONFIG_MAP, name) for each in cluster.namespaces if namespace_word in each)
    return next((each.body.map("data") for each in found if each), None)


@per_cluster
def chart_values(cluster: ClusterIndex, config_map: str) -> Map | None:
    """The Helm values that a mesh's chart keeps in a ConfigMap for its injector."""
    if not (data := config_data(cluster, config_map, "")):
        return None
    values = embedded_documents(data.text("values"), data.origin("values"), Dialect.KUBECTL)[0].value
    return values if type(values) is Map else None


def assumed(context: Context, product: Product, upstream: Size, origin: Origin) -> Size:
    """The size of an added container when the settings of what adds it are out of sight."""
    name, container, installers = product
    if unread_installs(context.cluster, installers):
        message = f"{container} is not counted: {name} is installed by something that was not read"
        context.gap(Cause.ADD_ON_SETTINGS, message, origin)
        return Size.unknown(origin)
    message = f"{container} is counted with {name}'s defaults, since its settings are not in this repository"
    context.gap(Cause.ADD_ON_SETTINGS, message, origin, only_sizes=True)
    return upstream


@per_cluster
def unread_installs(cluster: ClusterIndex, installers: frozenset[str]) -> list[Gap]:
    """The unread charts and bases with one of these names, or with one as a whole step of their address."""
    return [gap for gap in cluster.gaps if not installers.isdisjoint(re.split(r"[/.?@]", gap.source.lower()))]
