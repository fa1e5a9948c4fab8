"""The generator that gives a row for each cluster, and the stand-ins for clusters that git does not name."""

from collections.abc import Iterator
from posixpath import basename
from typing import Any

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.clusters import LOCAL_NAME, LOCAL_SERVER, SECRET_TYPE, Registered
from quota_lint.deploy.deployers.argo.rows import Row, merged
from quota_lint.deploy.deployers.argo.templates import normalized
from quota_lint.deploy.deployers.interface import ANY_CLUSTER
from quota_lint.model.selectors import Requirement, Selector
from quota_lint.render.gotemplate.values import Partial, StringMap

_NAMES = ("name", "nameNormalized", "server")


def cluster_rows(context: DeployContext, known: list[Registered], selector: Selector) -> Iterator[Row]:
    """A row for each cluster that a selector matches. Where none is known to, one row stands in for all that may."""
    matching = [cluster for cluster in known if selector.matches(cluster.labels)]
    if matching and not selector.requirements and not any(cluster.is_local for cluster in known):
        matching.append(Registered(LOCAL_NAME, LOCAL_SERVER, {}, {}))
    for cluster in matching:
        names = {"name": cluster.name, "nameNormalized": normalized(cluster.name), "server": cluster.server}
        metadata = {"labels": StringMap(cluster.labels), "annotations": StringMap(cluster.annotations)}
        yield Row(names | {"project": cluster.project, "metadata": metadata})
    if not matching and not any(context.settings(cluster.name) for cluster in known):
        terms = [term for term in selector.requirements if term.key != SECRET_TYPE]
        fixed = Partial({one.key: one.values[0] for one in terms if one.operator == "In" and len(one.values) == 1})
        unknown: dict[str, Any] = {"project": "{{project}}", "metadata": {"labels": fixed, "annotations": Partial()}}
        yield Row(dict.fromkeys(_NAMES, stand_in := _stand_in(terms)) | unknown, stand_in)


def is_unnamed(row: Row) -> bool:
    """Whether a row stands in for clusters, and nothing has picked one of them out."""
    return bool(row.stand_in) and row.parameters.get("server") == row.stand_in


def picked_out(row: Row, keys: dict[str, str], override: Row) -> Row:
    """The row for a cluster that a merge shows to exist, by overriding a stand-in with these values of its keys."""
    if (name := next((keys[key] for key in _NAMES if key in keys), None)) is None:
        name = _stand_in([Requirement(key, "In", (value.strip("{}"),)) for key, value in keys.items()])
    return Row(merged(row.parameters | dict.fromkeys(_NAMES, name), override.parameters), row.stand_in)


def _stand_in(terms: list[Requirement]) -> str:
    if labels := ", ".join(f"{basename(term.key)}={'|'.join(term.values)}" for term in terms if term.operator == "In"):
        return f"{{{{any cluster with {labels}}}}}"
    return "{{some clusters}}" if terms else ANY_CLUSTER
