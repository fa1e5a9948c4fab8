"""Follows a Flux HelmRelease."""

from __future__ import annotations

from functools import partial

from quota_lint.deploy.charts import (
    chart_node,
    typed_parameter,
    unread_values,
    values_file,
    values_in,
    without_its_repository,
)
from quota_lint.deploy.editing import picked
from quota_lint.deploy.flux.patches import with_all_patches
from quota_lint.deploy.flux.references import checkout, destination, referent, source
from quota_lint.deploy.names import release_name
from quota_lint.deploy.repositories import Checkout, noting
from quota_lint.deploy.walk import Deployer, Order, Walk
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import CONFIG_MAP
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.release import LocalChart, Release, set_value
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.rendered import Rendered
from quota_lint.source.scalars import as_text


def follow(walk: Walk, deployer: Deployer) -> None:
    one, site = deployer.object, destination(walk, deployer)
    target = one.spec.text("targetNamespace")
    namespace = target or deployer.namespace
    gaps: list[Gap] = []
    with noting(gaps, one):
        chart, files, origin = _chart(walk, deployer, gaps)
        name = release_name(one.spec.text("releaseName") or f"{target}-{one.name}")
        values = (*files, *_values(deployer, gaps))
        release = Release(chart, name, namespace, values, origin, walk.cluster(site))
        renderers = [entry.map("kustomize") for entry in one.spec.maps("postRenderers")]
        finish = partial(_post_render, walk, renderers, namespace) if renderers else None
        walk.orders.append(Order(release, deployer, site, chart_node(walk, chart), finish))
    site.gaps += [gap.within(namespace) for gap in gaps]


def _chart(walk: Walk, deployer: Deployer, gaps: list[Gap]) -> tuple[LocalChart | RemoteChart, list[Map], Origin]:
    spec = deployer.object.spec
    template, reference = spec.map("chart", "spec"), spec.map("chartRef")
    if reference:
        found = source(walk, deployer, reference)
        if found is None or found.kind != "HelmChart":
            return (
                _oci_chart(found.spec if found else Map.of(reference.origin()), reference),
                [],
                reference.origin("name"),
            )
        template = found.spec
        deployer = Deployer(deployer.object, found.namespace or deployer.namespace, deployer.site, None, None)
    name, origin = template.text("chart"), template.origin("chart")
    if not name:
        raise OutOfReachError(Gap("remote chart", f"{deployer.object} names no chart", deployer.object.origin))
    files = template.texts("valuesFiles")
    holder, place = _holder(walk, deployer, template), template.origin("valuesFiles")
    if isinstance(holder, RemoteChart):
        if set(files) - {"values.yaml"}:
            gaps.append(unread_values(f"{deployer.object} takes values from files inside a remote chart", place))
        return holder, [], origin
    if template.flag("ignoreMissingValuesFiles"):
        files = [file for file in files if holder.has(file, place)]
    layers = [values_file(holder, file, place) for file in files]
    gaps += holder.caveats
    # Flux packs these files in place of the chart's own values.
    return LocalChart(holder.loader.reader, holder.resolve(name, origin), has_defaults=not layers), layers, origin


def _holder(walk: Walk, deployer: Deployer, template: Map) -> Checkout | RemoteChart:
    """The git repository that has the chart, or else the chart by its name."""
    name, reference = template.text("chart"), template.map("sourceRef")
    if reference.text("kind", "HelmRepository") == "HelmRepository":
        repository = source(walk, deployer, reference)
        return RemoteChart(repository.spec.text("url") if repository else "", name, _version(template))
    try:
        return checkout(walk, deployer, reference, name)
    except OutOfReachError:
        if chart := without_its_repository(walk, name):
            return chart
        raise


def _version(template: Map) -> str:
    version = template.get("version")
    return "" if version in (None, "*") else as_text(version)


def _oci_chart(spec: Map, reference: Map) -> RemoteChart:
    repository, _, name = spec.text("url").rstrip("/").rpartition("/")
    ref = spec.map("ref")
    version = next((as_text(ref[key]) for key in ("digest", "semver", "tag") if ref.get(key)), "")
    return RemoteChart(repository, name or reference.text("name"), version)


def _values(deployer: Deployer, gaps: list[Gap]) -> list[Map]:
    """`values` win over whole documents in `valuesFrom`, and lose to its single values."""
    spec = deployer.object.spec
    documents, singles = [], []
    for reference in spec.maps("valuesFrom"):
        holder, key = referent(deployer, reference), reference.text("valuesKey") or "values.yaml"
        data = holder.body.map("data") if holder and holder.group_kind == CONFIG_MAP else Map.of(reference.origin())
        is_known = key in data and not data.text(key).startswith("ENC[")
        if path := reference.text("targetPath"):
            value = _single(data[key]) if is_known else "${UNKNOWN}"
            singles.append(set_value(path, value, data.origin(key)))
        elif is_known:
            documents.append(values_in(data, key))
        else:
            message = f"{deployer.object} takes values from {reference.text('kind')} {reference.text('name')}"
            reason = "which is never read" if reference.text("kind") == "Secret" else f"and its {key} is not in git"
            gaps.append(unread_values(f"{message}, {reason}", reference.origin("name")))
    return [*documents, spec.map("values"), *singles]


def _single(text: str) -> object:
    return text.strip("\"'") if text[:1] in ("'", '"') and text.endswith(text[0]) else typed_parameter(text)


def _post_render(walk: Walk, renderers: list[Map], namespace: str, rendered: Rendered) -> Rendered:
    """Helm does not pass hooks through a post-renderer."""
    if not rendered.objects:
        return rendered
    try:
        hooks = [one for one in rendered.objects if "helm.sh/hook" in one.annotations]
        objects = [one for one in rendered.objects if "helm.sh/hook" not in one.annotations]
        for renderer in renderers:
            edits = with_all_patches(picked(renderer, {"patches": "patches", "images": "images"}), renderer)
            objects = walk.shop.loader.kustomizer.build(".", edits, objects).objects if edits else objects
    except InputError as error:
        return Rendered([], [Gap.of(error, "the post-renderer fails").within(namespace)])
    return Rendered([*objects, *hooks], rendered.gaps)
