"""What the deployers share in making a Helm release."""

import re
from posixpath import basename
from typing import NamedTuple

from quota_lint.config.settings import Config
from quota_lint.deploy.repositories import Checkout
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.known_charts import KNOWN_CHARTS
from quota_lint.render.helm.release import LocalChart
from quota_lint.render.remotes import RemoteChart
from quota_lint.source.documents import embedded_documents, first_map
from quota_lint.source.scalars import Dialect

_WORDS = {"true": True, "false": False, "null": None}

ChartSource = LocalChart | RemoteChart


class Values(NamedTuple):
    """A release's values, and a gap for each source of them that is out of reach."""

    layers: list[Map]  # later ones win
    gaps: list[Gap]


def without_its_repository(config: Config, path: str) -> RemoteChart | None:
    """The chart at `path` in a git repository that is out of reach, if it can be had some other way."""
    name = basename(path.rstrip("/"))
    is_copied = any(entry.path and entry.chart == name for entry in config.charts)
    return RemoteChart("", name, "") if is_copied or name in KNOWN_CHARTS else None


def values_file(checkout: Checkout, path: str, origin: Origin) -> Map:
    file = checkout.resolve(path, origin)
    if not checkout.loader.reader.tree.is_file(file):
        raise InputError(f"there is no values file {file}", origin)
    return checkout.loader.reader.settings(file)


def values_in(holder: Map, key: str) -> Map:
    """The map that is written as YAML in a string."""
    origin = holder.origin(key)
    return first_map(embedded_documents(holder.text(key), origin, Dialect.KUBECTL), key, origin)


def parameter_value(text: str, origin: Origin, is_string: bool) -> object:
    """The value of `--set NAME=TEXT` or `--set-string`: `{a,b}` is a list, and a backslash escapes any character."""
    items = [text]
    if is_list := text.startswith("{") and not text.startswith("{{"):  # `{{` is a template that is filled in elsewhere
        inner, closing, rest = text[1:].rpartition("}")
        if not closing or (rest.strip(",") and "=" not in rest):  # another parameter may follow it
            raise InputError("Helm takes a value that starts with `{` for a list, which must end with `}`", origin)
        items = re.findall(r",((?:\\.|[^\\,])*)", f",{inner}", re.DOTALL)
    plain = (re.sub(r"\\(.)", r"\1", item, flags=re.DOTALL) for item in items)
    values = [item if is_string else typed_parameter(item) for item in plain]
    return values if is_list else values[0]


def typed_parameter(text: str) -> object:
    """A single value with the type that `helm --set` gives it."""
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else _WORDS.get(text.lower(), text)


def unread_values(message: str, origin: Origin) -> Gap:
    fix = "name the `release` under `charts` in .quota-lint.yaml, and give the values that matter, or `values: {}`"
    return Gap(Cause.UNREAD_VALUES, message, origin, fix)
