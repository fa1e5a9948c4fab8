"""What a Flux HelmRelease deploys."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from hashlib import sha256

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.flux.charts import find_chart
from quota_lint.deploy.deployers.flux.controllers import Controllers
from quota_lint.deploy.deployers.flux.edits import patches_and_images, with_common_metadata
from quota_lint.deploy.deployers.flux.references import known
from quota_lint.deploy.deployers.flux.sources import FluxSources, field_gaps
from quota_lint.deploy.deployers.flux.values import release_values
from quota_lint.deploy.deployers.interface import Deployer, PendingRelease, Result, errors_as_gaps
from quota_lint.deploy.discovery.conventions import release_name
from quota_lint.deploy.loading import Loader
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import QUOTA_KINDS, Object
from quota_lint.model.values import Map
from quota_lint.render.helm import release as helm
from quota_lint.render.rendered import Rendered

_HOOK = "helm.sh/hook"
_ACTIONS = {
    "install": helm.INSTALL_HOOKS,
    "upgrade": helm.UPGRADE_HOOKS,
    "rollback": helm.ROLLBACK_HOOKS,
    "uninstall": helm.DELETE_HOOKS,
}
_LONGEST_NAME = 53


class HelmReleases:
    """Expands HelmReleases."""

    def __init__(self, context: DeployContext, sources: FluxSources, controllers: Controllers) -> None:
        self._context = context
        self._sources = sources
        self._controllers = controllers

    def expand(self, deployer: Deployer, cluster: str) -> Iterator[Result]:
        one = deployer.object
        namespace = known(one.spec.text("targetNamespace"), "targetNamespace", one.spec.origin("targetNamespace"))
        namespace = namespace or deployer.namespace
        for result in errors_as_gaps(self._results(deployer, cluster, namespace), one):
            yield result.within(namespace) if isinstance(result, Gap) else result
        if self._are_secrets_capped:
            yield _history(one).within(one.spec.text("storageNamespace") or deployer.namespace)

    @cached_property
    def _are_secrets_capped(self) -> bool:
        context = self._context  # with `--with`, the quota may be in what is given there
        return bool(context.config.externals) or any(map(_caps_secrets, context.inventory.written(QUOTA_KINDS)))

    def _results(self, deployer: Deployer, cluster: str, namespace: str) -> Iterator[Result]:
        one, spec = deployer.object, deployer.object.spec
        chart = find_chart(deployer, self._sources, self._context.config)
        own = release_values(deployer)
        unread = [gap for gap in (*chart.values.gaps, *own.gaps) if gap.cause is Cause.UNREAD_VALUES]
        yield from (gap for gap in (*chart.values.gaps, *field_gaps(one)) if gap not in unread)
        release = helm.Release(
            chart.source,
            _name(one),
            namespace,
            (*chart.values.layers, *own.layers),
            chart.origin,
            cluster,
            hooks=_hooks(spec),
            includes_crds=_includes_crds(spec),
        )
        if not (spec.get("postRenderers") or spec.get("commonMetadata") or spec.map("test").get("filters")):
            yield PendingRelease(release, unread=tuple(unread))
            return
        usual = "combined" if self._controllers.post_render_hooks(deployer.cluster) else "nohooks"
        strategy = spec.text("postRenderStrategy") or usual
        yield PendingRelease(release, partial(_edited, self._context.loader, spec, strategy, namespace), tuple(unread))


def _name(one: Object) -> str:
    name = one.spec.text("releaseName") or "-".join(filter(None, (one.spec.text("targetNamespace"), one.name)))
    if len(name) > _LONGEST_NAME:
        name = f"{name[:40]}-{sha256(name.encode(errors='replace')).hexdigest()[:12]}"
    return release_name(name)


def _hooks(spec: Map) -> frozenset[str]:
    hooks = [events for action, events in _ACTIONS.items() if not spec.map(action).flag("disableHooks")]
    return frozenset[str]().union(*hooks, helm.TEST_HOOKS if spec.map("test").flag("enable") else ())


def _includes_crds(spec: Map) -> bool:
    install = spec.map("install")
    on_install = install.text("crds") or ("Skip" if install.flag("skipCRDs") else "Create")
    return {on_install, spec.map("upgrade").text("crds") or "Skip"} != {"Skip"}


def _caps_secrets(quota: Object) -> bool:
    with suppress(InputError):
        return "secrets':" in repr(quota.spec)  # each kind of quota has its keys at another depth
    return False


def _history(one: Object) -> Gap:
    """The gap for Helm's own records, which matters only to a quota that counts Secrets."""
    message = f"Helm keeps a Secret for each revision of {one}, and these are not counted"
    return Gap(Cause.RELEASE_HISTORY, message, one.origin, hides_defaults=False, only_kinds=frozenset({"Secret"}))


def _edited(loader: Loader, spec: Map, strategy: str, namespace: str, rendered: Rendered) -> Rendered:
    """What Helm has rendered, less the tests that are filtered out, and after the post-renderers."""
    try:
        objects = [one for one in rendered.objects if _HOOK not in one.annotations]
        hooks = [one for one in rendered.objects if _HOOK in one.annotations]
        if strategy == "combined":
            objects = _post_rendered([*objects, *hooks], spec, loader)
        else:
            hooks = _post_rendered(hooks, spec, loader) if strategy == "separate" else hooks
            objects = [*_post_rendered(objects, spec, loader), *hooks]
        return Rendered([one for one in objects if _passes_filters(one, spec.map("test"))], rendered.gaps)
    except InputError as error:
        gap = Gap.of(error, "the post-renderer fails").within(namespace)
        if rendered.gaps:  # what it patches may be in the part that is not known
            gap = gap._replace(cause=Cause.POST_RENDERER, broken=False, fix=rendered.gaps[0].fix)
        return Rendered([], [*rendered.gaps, gap])


def _post_rendered(objects: list[Object], spec: Map, loader: Loader) -> list[Object]:
    for renderer in spec.maps("postRenderers"):
        if objects and (edits := patches_and_images(renderer.map("kustomize"))):
            objects = loader.kustomizer.build(".", edits, objects).objects
    return with_common_metadata(objects, spec.map("commonMetadata"))


def _passes_filters(one: Object, test: Map) -> bool:
    """Whether a test runs: not if `test.filters` excludes it, or includes only others."""
    events = {event.strip() for event in str(one.annotations.get(_HOOK)).split(",")}
    if not events <= helm.TEST_HOOKS:
        return True
    is_excluded = {entry.text("name"): entry.flag("exclude") for entry in test.maps("filters")}
    return not is_excluded.get(one.name, not all(is_excluded.values()))
