"""The values that a HelmRelease gives its chart."""

from quota_lint.deploy.deployers.flux.references import referent
from quota_lint.deploy.deployers.interface import Deployer
from quota_lint.deploy.deployers.releases import Values, parameter_value, unread_values, values_in
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import CONFIG_MAP
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.release import UNKNOWN, ListItem, set_value
from quota_lint.render.helm.values import merge


def release_values(deployer: Deployer) -> Values:
    """Each entry of `valuesFrom` in turn, then `values`. Raises InputError for a key that git shows to be missing."""
    inline = deployer.object.spec.map("values")
    values = Values([], [])
    for reference in deployer.object.spec.maps("valuesFrom"):
        holder, key = referent(deployer, reference), reference.text("valuesKey") or "values.yaml"
        data = holder.body.map("data") if holder else Map.of(reference.origin())
        keys = {*data, *holder.body.map("stringData")} if holder else set()
        if keys and key not in keys and not any("${" in name for name in (key, *keys)):
            if reference.flag("optional"):
                continue
            raise InputError(f"{holder} has no key {key}", reference.origin("valuesKey"))
        path = reference.text("targetPath")
        is_known = bool(holder and holder.group_kind == CONFIG_MAP and key in data) and _is_readable(
            data, key, not path
        )
        if "${" in path or not (path or is_known):
            values.gaps.append(_unread(deployer, reference, key))
        elif path:
            value = _single(data, key, reference.flag("literal")) if is_known else UNKNOWN
            single = set_value(path, value, data.origin(key) if is_known else reference.origin("name"))
            if _leads_through_scalar(inline, single):
                message = f"Flux cannot set {path}, because `values` has a single value on the way to it"
                raise InputError(message, reference.origin("targetPath"))
            is_lasting = _is_written_into(inline, single, merge(Map.of(inline.origin()), *values.layers))
            values.layers.extend((inline, single))
            inline = merge(inline, single) if is_lasting else inline
        else:
            values.layers.append(values_in(data, key))
    return values._replace(layers=[*values.layers, inline])


def _leads_through_scalar(inline: Map, single: Map) -> bool:
    """Whether a `targetPath` needs a map or a list where `values` is known to have a number, a flag or text."""
    [(key, inner)] = single.items()
    held = inline.get(key)
    if type(inner) is type(held) is Map:
        return _leads_through_scalar(held, inner)
    return isinstance(inner, Map | ListItem) and isinstance(held, str | int | float) and "${" not in str(held)


def _is_written_into(inline: Map, single: Map, earlier: Map) -> bool:
    """Whether a `targetPath` changes `values` itself, and so wins over them when they are merged in again at the end.

    Flux merges `values` in before it sets the path, and shares their lists and the maps that nothing earlier had.
    """
    [(key, inner)] = single.items()
    if type(inner) is not Map or type(inline.get(key)) is not Map:
        return isinstance(inner, ListItem) and isinstance(inline.get(key), Seq)
    return type(earlier.get(key)) is not Map or _is_written_into(inline[key], inner, earlier[key])


def _is_readable(data: Map, key: str, is_document: bool) -> bool:
    """Whether an entry can be read: not if it is encrypted, or is no YAML until an unknown variable is filled in."""
    if is_document and "${" in data.text(key):
        try:
            values_in(data, key)
        except InputError:
            return False
    return not data.text(key).startswith("ENC[")


def _single(data: Map, key: str, is_literal: bool) -> object:
    """The value for a `targetPath`. Flux reads it as `--set` does, or as `--set-string` if it is in quotes."""
    text = data.text(key)
    if is_literal:
        return text
    is_quoted = text[:1] in ("'", '"') and text.endswith(text[0])
    return parameter_value(text.strip("\"'") if is_quoted else text, data.origin(key), is_quoted)


def _unread(deployer: Deployer, reference: Map, key: str) -> Gap:
    message = f"{deployer.object} takes values from {reference.text('kind')} {reference.text('name')}"
    reason = "which is never read" if reference.text("kind") == "Secret" else f"and its {key} is not in git"
    return unread_values(f"{message}, {reason}", reference.origin("name"))
