"""Evaluates a helmfile, and those nested in it, for one environment."""

import re
from collections.abc import Iterator
from posixpath import basename, normpath
from typing import NamedTuple

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.helmfile import specs
from quota_lint.deploy.deployers.helmfile.charts import Charts
from quota_lint.deploy.deployers.helmfile.environment import DEFAULT, Environment, environment_values
from quota_lint.deploy.deployers.helmfile.files import Files, must_exist
from quota_lint.deploy.deployers.helmfile.release import UNREAD_FIX, HelmfileRelease, deploying_hooks, placed
from quota_lint.deploy.deployers.helmfile.schema import ENVIRONMENT, NESTED, STATE
from quota_lint.deploy.deployers.helmfile.state import StateFile, StateLoader, combined, entries_of, list_of
from quota_lint.deploy.deployers.helmfile.templates import Source, StateTemplates
from quota_lint.deploy.deployers.helmfile.unknowns import PLACEHOLDER
from quota_lint.deploy.deployers.interface import Applied, Result, SettingsFile, gap_for
from quota_lint.deploy.discovery.index import text_of
from quota_lint.deploy.discovery.unparsed import guess_namespaces
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.source.tree import join, parent

ANY_ENVIRONMENT = ""  # for a helmfile that declares whichever one it is asked for

_STATE_ENDINGS = (".yaml", ".yml", ".yaml.gotmpl", ".yml.gotmpl")
_LOCAL_CHART = re.compile(r"""chart:\s*["']?([\w./-]+)""")
_MAKE_FILES = ("prepare", "presync")


class _Nesting(NamedTuple):
    """What a state file is given by those above it."""

    above: tuple[str, ...] = ()
    overrides: Environment | None = None
    selectors: Seq | None = None
    inherited: Map | None = None


class _Found(NamedTuple):
    release: HelmfileRelease
    is_installed: bool
    doubt: Gap | None


def environments_of(path: str, context: DeployContext) -> list[str]:
    """The environments that a helmfile declares, or else the default one."""
    files = Files(context.loader)
    loader = StateLoader(files, path)
    loader.find_environments(files.unknowns.value("", Source(path, "").origin()))
    names = [name for name in loader.environments if not PLACEHOLDER.search(name)]
    return names or [ANY_ENVIRONMENT if loader.environments else DEFAULT]


class Evaluation:
    """All that `helmfile --file PATH --environment NAME sync` would deploy."""

    def __init__(self, path: str, environment: str, context: DeployContext, charts: Charts) -> None:
        self.files = Files(context.loader)
        self._context = context
        self._charts = charts
        self._found: dict[object, _Found] = {}
        self._gaps: list[Gap] = []
        self._namespaces: list[str] = []  # of each release, in the order in which they are met
        self._left_charts: list[Applied] = []
        self._loads = 0
        self._environment = environment
        self._name = environment or self.files.unknowns.value(
            "this helmfile takes any environment, and git does not show which are used", Source(path, "").origin()
        )
        self._visit(path, _Nesting())

    def by_cluster(self) -> dict[str, list[Result]]:
        """What goes to each cluster. That is named after the environment, and the context where there are several."""
        named = "" if self._environment in (DEFAULT, ANY_ENVIRONMENT) else self._environment
        contexts = {each.release.kube_context for each in self._found.values() if each.is_installed}
        contexts = {context for context in contexts if context and not PLACEHOLDER.search(context)}
        clusters = {context: f"{named}/{context}".lstrip("/") for context in sorted(contexts)}
        if named and len(contexts) < 2:
            clusters = {}
        # A release that names no context goes to the current one, which may be any of them.
        current = list(clusters.values()) or [named]
        results: dict[str, list[Result]] = {
            cluster: [*map(placed, self._gaps), *self._left_charts] for cluster in current
        }
        for release, is_installed, doubt in self._found.values():
            for cluster in [clusters[release.kube_context]] if release.kube_context in clusters else current:
                results[cluster] += release.results(doubt) if is_installed else release.switched_off()
        return {cluster: [*own, *map(SettingsFile, self.files.read)] for cluster, own in results.items()}

    def _visit(self, path: str, nesting: _Nesting) -> None:
        loader = StateLoader(self.files, path, nesting.overrides)
        is_named = self._environment not in (DEFAULT, ANY_ENVIRONMENT)
        try:
            state = loader.load(self._name)
            if not (is_named and loader.passes_over(self._name, has_failed=False)):
                self._follow(state, nesting)
        except (InputError, OutOfReachError) as error:
            if not (is_named and loader.passes_over(self._name, has_failed=True)):
                text = text_of(self.files.reader, path)
                gap = self._unread(error, path, text if "bases:" not in text and "helmfiles:" not in text else "")
                self._gaps.append(gap._replace(unread_path=path))
                self._left_charts += self._charts_named(path, text) if gap.broken else ()

    def _charts_named(self, path: str, text: str) -> Iterator[Applied]:
        """The charts that a broken state file names. Their defaults are not what it deploys, so they are left."""
        loader = self._context.loader
        for reference in _LOCAL_CHART.findall(text):
            if (folder := normpath(join(parent(path), reference))) in self._context.inventory.charts:
                yield Applied(Bundle(loader.node(folder), loader.kinds, {}, [], []), (folder,))

    def _unread(self, error: InputError | OutOfReachError, subject: str, text: str = "") -> Gap:
        """The gap for releases that cannot be read, in the namespaces that their text names."""
        gap = gap_for(error, subject)._replace(namespaces=guess_namespaces(text))
        if isinstance(error, InputError):
            return gap._replace(notable=True)
        message = f"some releases of {subject} are not read: {gap.message}"
        return gap._replace(cause=Cause.UNREAD_HELMFILE, message=message, fix=UNREAD_FIX, hides_defaults=False)

    def _follow(self, state: StateFile, nesting: _Nesting) -> None:
        if nesting.inherited:
            state = state._replace(spec=combined(nesting.inherited, state.spec))
        spec, templates = state.spec, state.environment.templates(self.files)
        self._gaps += [self._unread(OutOfReachError(gap), state.path) for gap in state.unread]
        unfollowed = [*STATE.gaps(spec, state.path), *deploying_hooks(spec, self.files.unknowns)]
        first = len(self._namespaces)
        if isinstance(own := spec.map("environments").get(self._environment), Map):
            unfollowed += ENVIRONMENT.gaps(own, state.path, f"environments.{self._environment}.")
        for key, follow in (("helmfiles", self._nested), ("releases", self._release)):
            for entry, origin in entries_of(spec, key):
                try:
                    if isinstance(entry, str):
                        self.files.mention(state.folder, entry * (key == "helmfiles"), origin)
                        self.files.unknowns.known(entry)
                    follow(entry, origin, state, templates, nesting)
                except (InputError, OutOfReachError) as error:
                    text = self.files.unknowns.branches(entry) or _namespace_line(entry)
                    self._gaps.append(self._unread(error, state.path, text if key == "releases" else ""))
        namespaces = self._namespaces[first:]
        self._gaps += [gap.within(*namespaces) if namespaces else gap for gap in unfollowed]

    def _release(
        self, entry: object, origin: Origin, state: StateFile, templates: StateTemplates, nesting: _Nesting
    ) -> None:
        if not isinstance(entry, Map):
            raise InputError("each entry of releases must be a map", origin)
        spec = specs.with_identity(specs.inherited(entry, state, templates), state, templates)
        templates, doubt = specs.for_release(templates, spec, state), None
        spec = specs.overridden(spec, state)
        if any(_makes_files(hook) for holder in (state.spec, spec) for hook in list_of(holder, "hooks")):
            templates = templates._replace(files=self.files.after_a_hook())
        release = HelmfileRelease(spec, state, templates, self._context, self._charts)
        self._namespaces.append(release.namespace)
        try:
            is_installed = specs.is_installed(spec, templates, state.folder)
        except (InputError, OutOfReachError) as error:
            is_installed, doubt = True, gap_for(error, release)
        if not (doubt and doubt.broken):
            is_installed = is_installed and specs.is_selected(spec, nesting.selectors or Seq(), templates)
        # A later release of the same name upgrades the earlier one.
        key = (release.kube_context, release.namespace, specs.text_of(spec, "name"))
        self._found[key if is_installed and not doubt else len(self._found)] = _Found(release, is_installed, doubt)

    def _nested(
        self, entry: object, origin: Origin, state: StateFile, templates: StateTemplates, nesting: _Nesting
    ) -> None:
        own = entry if isinstance(entry, Map) else Map.of(origin, {"path": entry})
        self._gaps += NESTED.gaps(own, state.path, "helmfiles.")
        inherits, blank = own.texts("inherits"), Environment(self._name)
        overrides = state.environment if "environments" in inherits else None
        if entries := list_of(own, "values"):
            values, gaps = environment_values(entries, state.folder, blank.templates(self.files))
            given = blank._replace(values=values, unread=(*gaps, *state.environment.unread))
            overrides = overrides.under(given) if overrides else given
        inherited = {key: state.spec[key] for key in inherits if key in state.spec and key != "environments"}
        selectors = nesting.selectors if own.get("selectors") is None else list_of(own, "selectors")
        inner = _Nesting((*nesting.above, state.path), overrides, selectors, Map.of(origin, inherited))
        for match in self.files.matching(state.folder, own.text("path"), own.origin("path"), must_exist(state.spec)):
            for path in self._state_files(match, origin):
                self._loads += 1
                if path in inner.above:
                    raise InputError(f"{path} is nested in itself", origin)
                if len(inner.above) > limits.INCLUDE_DEPTH or self._loads > limits.NESTED_HELMFILES:
                    limit = f"{limits.NESTED_HELMFILES:,} helmfiles, or {limits.INCLUDE_DEPTH} levels"
                    raise LimitError(f"it nests more than the limit of {limit}", origin)
                self._visit(path, inner)

    def _state_files(self, path: str, origin: Origin) -> Iterator[str]:
        if not self.files.reader.tree.is_folder(path):
            yield path
            return
        files = self.files.matching(path, "*", origin, required=False)
        yield from (file for file in files if basename(file).endswith(_STATE_ENDINGS))


def _namespace_line(release: object) -> str:
    namespace = release.get("namespace") if isinstance(release, Map) else None
    return f"namespace: {namespace}" if namespace else ""


def _makes_files(hook: object) -> bool:
    """Whether a hook runs before Helm does."""
    return isinstance(hook, Map) and any(event in str(hook.get("events")) for event in _MAKE_FILES)
