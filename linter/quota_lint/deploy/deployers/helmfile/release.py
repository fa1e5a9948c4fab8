"""Turns one completed release into what it deploys."""

import json
import re
from collections.abc import Iterator
from functools import partial

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.helmfile.charts import Charts
from quota_lint.deploy.deployers.helmfile.schema import RELEASE
from quota_lint.deploy.deployers.helmfile.specs import for_release, text_of, with_values
from quota_lint.deploy.deployers.helmfile.state import StateFile, entries_of, list_of, map_of
from quota_lint.deploy.deployers.helmfile.templates import StateTemplates
from quota_lint.deploy.deployers.helmfile.unknowns import PLACEHOLDER, Unknowns
from quota_lint.deploy.deployers.helmfile.values import ReleaseValues
from quota_lint.deploy.deployers.interface import Applied, PendingRelease, Result, gap_for
from quota_lint.deploy.loading import Loader
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.values import Map
from quota_lint.render.helm.loader import readable_templates
from quota_lint.render.helm.release import UNKNOWN, LocalChart, Release
from quota_lint.render.helm.unrendered import unrendered
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.rendered import Rendered
from quota_lint.source.reader import MANIFEST_SUFFIXES

UNREAD_FIX = "pipe `helmfile template` to `quota-lint - .`, and list the helmfile under `exclude` in .quota-lint.yaml"

_FLAGS_THAT_MATTER = re.compile(r"(?:^|\s)(--(?:set|values|namespace|post-renderer|no-hooks|reuse-values)|-[fn]\b)")
_DEPLOYS = re.compile(r"\b(?:kubectl|oc|helm)\b.{0,500}?\b(?:apply|create|install|upgrade|run)\b", re.DOTALL)


class HelmfileRelease:
    """One release of a state file, whose name, namespace and chart are filled in."""

    def __init__(
        self, spec: Map, state: StateFile, templates: StateTemplates, context: DeployContext, charts: Charts
    ) -> None:
        self.name = PLACEHOLDER.sub(UNKNOWN, text_of(spec, "name"))
        self.namespace = text_of(spec, "namespace") or context.config.namespace
        self._defaults = map_of(state.spec, "helmDefaults", templates.files)
        self.kube_context = (
            spec.text("kubeContext") or state.environment.kube_context or self._defaults.text("kubeContext")
        )
        self._spec = spec
        self._state = state
        self._templates = templates
        self._unknowns = templates.files.unknowns
        self._context = context
        self._charts = charts

    def __str__(self) -> str:
        return f"release {self.name}".replace(UNKNOWN, "?").rstrip()

    def results(self, doubt: Gap | None) -> Iterator[Result]:
        """What it deploys. With a `doubt` about whether it is installed, only that is given."""
        gaps: list[Gap] = []
        chart: str | RemoteChart | None = None
        try:
            chart = self._charts.find(self._spec, self._state, self._templates.files, gaps)
            self._unknowns.known(self.namespace)
            if not self.name:
                raise InputError("it has no name", self._spec.origin())
            yield self._not_rendered(doubt, chart) if doubt else self._deployed(chart, gaps)
        except (InputError, OutOfReachError) as error:
            yield self._not_rendered(gap_for(error, self), chart)
        yield from (self._placed(gap) for gap in dict.fromkeys(gaps))

    def switched_off(self) -> Iterator[Result]:
        """The results of a release that is not installed. Its chart has a deployer, so is not checked by itself."""
        try:
            chart = self._charts.find(self._spec, self._state, self._templates.files, [])
        except (InputError, OutOfReachError):
            return
        if isinstance(chart, str):
            yield self._applied(chart, Rendered([], []))

    def _placed(self, gap: Gap) -> Gap:
        return placed(gap.within(self.namespace))

    def _not_rendered(self, gap: Gap, chart: str | RemoteChart | None) -> Result:
        if not isinstance(chart, str):
            return self._placed(gap._replace(hides_defaults=gap.broken))
        if PLACEHOLDER.search(self.namespace):
            return self._applied(chart, Rendered([], [self._placed(gap._replace(hides_defaults=False))]))
        gap = _with_own_fix(gap)._replace(unread_path=chart)
        texts = readable_templates(LocalChart(self._context.loader.reader, chart))
        return self._applied(chart, Rendered([], [unrendered(gap, texts, self.namespace)]))

    def _applied(self, folder: str, rendered: Rendered, paths: tuple[str, ...] = ()) -> Applied:
        bundle = Bundle.of(self._context.loader.node(folder), self._context.kinds, rendered, self.namespace)
        return Applied(bundle, (folder, *paths))

    def _deployed(self, chart: str | RemoteChart, gaps: list[Gap]) -> Result:
        loader, state = self._context.loader, self._state
        spec = with_values(self._spec, self._templates, state.folder)
        values = ReleaseValues(spec, state, for_release(self._templates, spec, state))
        layers = values.read().layers
        kind = loader.node(chart).kind if isinstance(chart, str) else "chart"
        unread = dict.fromkeys((*state.environment.unread, *values.gaps) if kind == "chart" else ())
        patches = _patches(values)  # which adds to its gaps those that no value in the config can close
        versions = (spec if spec.get("apiVersions") else state.spec), (spec if spec.get("kubeVersion") else state.spec)
        api_versions, kube_version = list_of(versions[0], "apiVersions"), text_of(versions[1], "kubeVersion")
        unknown = list(self._unknowns.gaps_in([api_versions, kube_version, text_of(spec, "name"), list(spec)]))
        gaps += [gap for gap in (*state.environment.unread, *values.gaps) if gap not in unread] + unknown
        finish = partial(_finished, loader, patches, self.namespace, list(dict.fromkeys(gaps)))
        gaps += self._unfollowed()
        if isinstance(chart, str) and kind != "chart":
            return self._manifests(chart, kind, layers, finish, gaps)
        release = Release(
            LocalChart(loader.reader, chart) if isinstance(chart, str) else chart,
            self.name,
            self.namespace,
            tuple(layers),
            spec.origin("chart"),
            kubernetes_version="" if PLACEHOLDER.search(kube_version) else kube_version,
            api_versions=tuple(str(each) for each in api_versions if not PLACEHOLDER.search(str(each))),
            includes_crds=self._defaults.get("skipCRDs") is not True,
        )
        return PendingRelease(release, finish, tuple(unread))

    def _manifests(
        self, folder: str, kind: str, layers: list[Map], finish: partial[Rendered], gaps: list[Gap]
    ) -> Result:
        """What a release of an overlay, or of a folder of manifests, deploys. helmfile makes a chart of either."""
        loader = self._context.loader
        if any(layers):
            message = f"{self} gives values to a folder that is not a chart, and they are not applied"
            gaps.append(Gap(Cause.UNSUPPORTED_FIELD, message, self._spec.origin("values")))
        if kind == "overlay":
            return self._applied(folder, finish(loader.overlay(folder)))
        files = tuple(file for file in loader.listing(folder) if file.endswith(MANIFEST_SUFFIXES[:2]))
        return self._applied(folder, finish(loader.files(files, deployed=True)), files)

    def _unfollowed(self) -> Iterator[Gap]:
        spec = self._spec.fork()
        for key in filter(PLACEHOLDER.search, self._spec):
            del spec[key]
        yield from (gap._replace(hides_defaults=True) for gap in RELEASE.gaps(spec, self))
        for key in ("args", "syncArgs"):
            for argument, origin in entries_of(self._defaults, key):
                if flag := _FLAGS_THAT_MATTER.search(str(argument)):
                    yield Gap(Cause.UNSUPPORTED_FIELD, f"helmDefaults.{key} gives Helm {flag[1]}", origin)
        yield from deploying_hooks(spec, self._unknowns)


def placed(gap: Gap) -> Gap:
    """A gap whose namespace is not known may meet any quota, since a helmfile seldom holds all of its cluster."""
    gap = _with_own_fix(gap)
    is_known = gap.namespaces is not None and not any(map(PLACEHOLDER.search, gap.namespaces))
    return gap if is_known else gap._replace(namespaces=None, everywhere=True)


def _with_own_fix(gap: Gap) -> Gap:
    """The config gives values to a chart. It cannot give what the helmfile itself lacks."""
    return gap._replace(fix=UNREAD_FIX) if gap.cause is Cause.UNREAD_VALUES else gap


def deploying_hooks(holder: Map, unknowns: Unknowns) -> Iterator[Gap]:
    """A gap for each hook whose command seems to make objects of its own, also one that a template may leave out."""
    for hook, origin in entries_of(holder, "hooks"):
        if not (isinstance(hook, Map | None) or any(unknowns.gaps_in(hook))):
            raise InputError("each entry of hooks must be a map", origin)
        text = f"{hook.get('command')} {hook.get('args')}" if isinstance(hook, Map) else unknowns.branches(hook)
        if hook and (text is None or _DEPLOYS.search(text)):
            message = "this hook may deploy objects, and it is not run"
            yield Gap(Cause.HELMFILE_HOOK, message, origin, hides_defaults=False)


def _patches(values: ReleaseValues) -> list[Map]:
    """A release's patches, as entries of a kustomization's `patches`."""
    merges = [Map.of(each.origin(), {"patch": json.dumps(each)}) for each in values.maps("strategicMergePatches")]
    return merges + [
        Map.of(each.origin("patch"), {"target": each.map("target"), "patch": json.dumps(each.get("patch"))})
        for each in values.maps("jsonPatches")
    ]


def _finished(loader: Loader, patches: list[Map], namespace: str, doubts: list[Gap], rendered: Rendered) -> Rendered:
    """Applies a release's patches, and carries what git lacks of it to the other namespaces that it fills."""
    objects, gaps = rendered
    try:
        if patches and objects:
            objects = loader.kustomizer.build(".", Map.of(patches[0].origin(), {"patches": patches}), objects).objects
    except InputError as error:
        objects, gaps = [], [*gaps, Gap.of(error, "a patch fails").within(namespace)]
    unread = (gap for gap in gaps if gap.cause is Cause.UNREAD_VALUES)
    if any(gap.hides_defaults or gap.is_guess for gap in (*doubts, *unread)):  # then a chart that fails is not at fault
        gaps = [_excused(gap) if gap.broken else gap for gap in gaps]
    others = {one.namespace for one in objects} - {namespace, ""}
    return Rendered(objects, [*gaps, *(_with_own_fix(gap).within(*others) for gap in doubts if others)])


def _excused(gap: Gap) -> Gap:
    message = f"part of this release is kept outside git, and without it, {gap.message}"
    fix = "give the values that it needs under `charts` in .quota-lint.yaml"
    return gap._replace(cause=Cause.CHART_NOT_RENDERED, message=message, fix=fix, broken=False)
