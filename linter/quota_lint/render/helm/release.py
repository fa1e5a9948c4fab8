"""A chart, and what it is installed with."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from quota_lint.model import limits
from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Key, Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq, adopt
from quota_lint.render.remotes import RemoteChart
from quota_lint.source.reader import Reader

DEFAULT_NAME = "release-name"  # as `helm template` has it
UNKNOWN = "${UNKNOWN}"  # stands for a value, or a part of one, that is kept outside git

INSTALL_HOOKS = frozenset({"pre-install", "post-install"})
UPGRADE_HOOKS = frozenset({"pre-upgrade", "post-upgrade"})
ROLLBACK_HOOKS = frozenset({"pre-rollback", "post-rollback"})
DELETE_HOOKS = frozenset({"pre-delete", "post-delete"})
TEST_HOOKS = frozenset({"test", "test-success"})
LIFECYCLE_HOOKS = INSTALL_HOOKS | UPGRADE_HOOKS | ROLLBACK_HOOKS | DELETE_HOOKS

_NAME = r"(?:\\.|[^.\[\\])+"
_INDEX = r"\[(\d{1,4})\]"
_SET_PATH = regex(rf"{_NAME}(?:{_INDEX}|\.{_NAME})*")
_SET_STEP = regex(rf"{_INDEX}|({_NAME})")


class LocalChart(NamedTuple):
    reader: Reader
    folder: str
    has_defaults: bool = True  # False leaves out its values.yaml


class Release(NamedTuple):
    """One release of a chart. The defaults are those of `helm upgrade --install`."""

    chart: LocalChart | RemoteChart
    name: str
    namespace: str
    values: tuple[Map, ...]  # later layers win
    origin: Origin
    cluster: str = ""
    installed: bool = True  # Helm itself installs and upgrades it; False where `helm template`'s output is applied
    kubernetes_version: str = ""  # as for `--kube-version`; empty for the configured one
    api_versions: tuple[str, ...] = ()  # as for `--api-versions`
    sees_cluster_apis: bool = True  # `.Capabilities.APIVersions` also has all that the cluster serves
    hooks: frozenset[str] = LIFECYCLE_HOOKS  # the events that happen. A hook for none of them is left out
    includes_crds: bool = True  # the files in `crds/` are applied
    crds: Sequence[Object] = ()  # those that its cluster is known to have; the traversal fills them in


class ListItem(Seq):
    """The list of `--set a[2]=x`. It changes its last item in the list beneath, where any other list replaces it."""

    __slots__ = ()


def set_value(path: str, value: object, origin: Origin) -> Map:
    """One `--set a.b[0].c=value` as a layer of values. Raises InputError for a path that Helm refuses."""
    steps: list[Key] = [
        int(index) if index else re.sub(r"\\(.)", r"\1", name) for index, name in _SET_STEP.findall(path)
    ]
    if len(steps) > limits.NESTING or not _SET_PATH.fullmatch(path):
        raise InputError("this is not the path of a Helm value, such as `a.b[0].c`", origin)
    return value_layer(steps, value, origin)


def value_layer(steps: Sequence[Key], value: object, origin: Origin) -> Map:
    """A layer that sets one value."""
    inner: Any = adopt(value, origin)
    for step in reversed(steps[1:]):
        inner = ListItem.of(origin, [*[None] * step, inner]) if isinstance(step, int) else Map.of(origin, {step: inner})
    return Map.of(origin, {str(steps[0]): inner})
