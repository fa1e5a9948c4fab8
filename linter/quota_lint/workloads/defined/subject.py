"""An object, with the other objects that its definition reads: those it refers to, and its operator's settings."""

from collections.abc import Iterable

from quota_lint.config.fields import ITEM, Cursor, as_list, as_map, parse_path, written_paths
from quota_lint.config.workload_format import fields_of
from quota_lint.model import typos
from quota_lint.model.causes import Cause
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Name
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster
from quota_lint.workloads.generated import Size
from quota_lint.workloads.installs import Product, assumed, find_setting

_KEY = regex(r"""([\w/.-]++)["']?:""")


class DefinedObject:
    def __init__(self, definition: Map, context: Context) -> None:
        self.definition = definition
        self.context = context
        self.operator = definition.text("operator", "the operator")
        self.settings_asked: list[str] = []  # the `settings` that paths have started at, in order
        self._found: dict[str, Map] = {}
        self._misses: dict[str, list[Map]] = {}
        is_own = any(each is definition for each in context.cluster.definitions.own)
        self.cursor = Cursor(context.owner.body, None, self._named, self._missed if is_own else None)

    def default_size(self, container: str, size: Size, settings: list[str], origin: Origin) -> Size:
        """The size to count for a container whose default those of the operator's settings can change."""
        if not settings or any(self._setting(name) for name in settings):
            return size
        installers = frozenset(as_list(self.definition.get("installed-by", [])))
        return assumed(self.context, Product(self.operator, container, installers), size, origin)

    def report_typos(self) -> None:
        """Reports each key that the definition asks for in vain, where the object has one that is a typo away."""
        if not self._misses:
            return
        asked: dict[str, Origin] = {}
        for holder, keys in fields_of(self.definition):
            for path, origin in written_paths(holder, keys):
                asked |= {step.text: origin for step in parse_path(path)[1] if step.text not in asked}
        shown = {key for each in self.definition.maps("examples") for key in _KEY.findall(each["manifests"])}
        for key, holders in self._misses.items():
            near = typos.closest(key, {each for holder in holders for each in holder})
            if near and key in asked and key not in shown:
                message = f"the definition of {self.context.owner} asks for `{key}`, but the object has `{near}`"
                fix = f"use one spelling in both; if `{key}` is another field, show it in the definition's `examples`"
                self.context.gap(Cause.UNMATCHED_PATH, message, asked[key], fix)

    def _missed(self, holder: Map, key: str) -> None:
        self._misses.setdefault(key, []).append(holder)

    def _named(self, name: str) -> Map:
        """What `$name` stands for. It is empty if there is no such object."""
        settings = self.definition.map("settings")
        if name in settings:
            self.settings_asked.append(name)
        if name not in self._found:
            self._found[name] = Map.of(self.context.owner.origin)  # which also ends a circle of references
            written = settings.get(name) or self.definition["refers"][name]
            found = self._setting(name) if name in settings else self._referred(written)
            if found and (part := self.cursor._replace(item=found.body, on_miss=None).first(written.get("at", ITEM))):
                self._found[name] = as_map(*part)
        return self._found[name]

    def _setting(self, name: str) -> Object | None:
        return _setting(self.context.cluster, self.context.owner.group_kind, name)

    def _referred(self, reference: Map) -> Object | None:
        if "kind" not in reference:
            return self.context.owner
        cursor, context, kind = self.cursor, self.context, (reference.text("group"), reference["kind"])
        place = cursor.first(reference["namespace"]) if "namespace" in reference else None
        namespace = (place and place[0].text(place[1])) or context.namespace.name
        candidates: Iterable[Object | None]
        if "name" not in reference:
            scope = None if context.cluster.definitions.is_cluster_scoped(kind) else namespace
            candidates = context.cluster.named(scope, kind).values()
        elif named := cursor.first(reference["name"]):
            candidates = [context.find(kind, Name(named[0].text(named[1]), named[0].origin(named[1])), namespace)]
        else:
            return None
        where, quiet = reference.get("where"), cursor._replace(on_miss=None)
        return next((each for each in candidates if each and (not where or quiet.at(each.body).holds(where))), None)


@per_cluster
def _setting(cluster: ClusterIndex, defined: GroupKind, name: str) -> Object | None:
    definition = cluster.definitions.workload(defined)
    assert definition is not None
    return find_setting(cluster, definition["settings"][name])
