"""Which Shoots share an infrastructure account."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from quota_lint.config.osc import AccountSettings, OscSettings
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.gaps import Gap
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import (
    CREDENTIALS_BINDING,
    GARDEN_KINDS,
    OSC_QUOTA,
    SECRET_BINDING,
    SHOOT,
    GroupKind,
    Object,
)
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Name
from quota_lint.model.values import is_placeholder
from quota_lint.workloads.context import ClusterIndex, name_at

QUOTA_SUFFIX = "-quota"

_PROVIDER = "onmetal"
_OTHER_CLOUDS = ("alicloud", "aws", "azure", "equinixmetal", "gcp", "local", "metal", "openstack", "vsphere")
_CREDENTIALS = {CREDENTIALS_BINDING: "credentialsRef", SECRET_BINDING: "secretRef"}


class GardenObject(NamedTuple):
    """An object of the garden cluster, and where it lands."""

    owner: Object
    namespace: Namespace
    project: str  # its namespace, which the config may supply

    def beside(self, name: str) -> str:
        """The namespace/name of an object that it refers to."""
        return f"{self.project}/{name}"

    @property
    def name(self) -> str:
        return self.beside(self.owner.name)


class Account:
    def __init__(self, bindings: list[str], origin: Origin, settings: AccountSettings | None = None) -> None:
        self.bindings = bindings  # the first names the account
        self.origin = origin
        self.settings = settings
        self.shoots: list[GardenObject] = []
        self.unseen: list[Name] = []  # Shoots that only the config knows
        self.quotas: list[GardenObject] = []
        self.unread: list[Gap] = []


class Garden:
    """Gardener's objects in every cluster, sorted into accounts."""

    def __init__(self, clusters: Sequence[ClusterIndex], settings: OscSettings) -> None:
        namespaces = (each for cluster in clusters for each in cluster.namespaces.values())
        self._namespaces = [each for each in namespaces if not each.by_kind.keys().isdisjoint(GARDEN_KINDS)]
        self.accounts = [Account(list(each.bindings), each.origin, each) for each in settings.accounts]
        self.stray_quotas: list[GardenObject] = []
        self.gaps: list[Gap] = []
        self._by_binding = {binding: account for account in self.accounts for binding in account.bindings}
        self._stated = frozenset(self._by_binding)
        self._seen: set[str] = set()  # every Shoot, on OSC or not
        self._join([*self._place_shoots(), *self._credentials()])
        self._place_quotas()
        self._place_unseen(settings)
        self._note_unread(clusters)

    def _found(self, kind: GroupKind) -> Iterator[GardenObject]:
        for namespace in self._namespaces:
            yield from (GardenObject(owner, namespace, namespace.name) for owner in namespace.of_kind(kind))

    def _in_project(self, found: GardenObject, binding: str) -> GardenObject:
        """An object with no namespace is in the one project that the config knows its binding from."""
        projects = [] if found.project else [each for each in self._stated if each.endswith(f"/{binding}")]
        return found._replace(project=projects[0].partition("/")[0]) if len(projects) == 1 else found

    def _place_shoots(self) -> Iterator[tuple[Hashable, str]]:
        """Puts each Shoot in the account of its binding. Yields each Seed with a binding that uses it."""
        for shoot in self._found(SHOOT):
            self._seen.add(shoot.name)
            with shoot.namespace.reading(shoot.owner):
                if (name := _binding_name(shoot.owner)) is None:
                    continue
                shoot = self._in_project(shoot, name.text)
                self._seen.add(shoot.name)
                binding, spec = shoot.beside(name.text), shoot.owner.spec
                if spec.map("provider").text("type") == _PROVIDER or binding in self._stated:
                    self._by_binding.setdefault(binding, Account([binding], name.origin)).shoots.append(shoot)
                    if (seed := spec.text("seedName")) and not is_placeholder(seed):
                        yield seed, binding

    def _credentials(self) -> Iterator[tuple[Hashable, str]]:
        for kind, key in _CREDENTIALS.items():
            for binding in self._found(kind):
                with binding.namespace.reading(binding.owner):
                    if binding.name in self._by_binding and (name := binding.owner.body.map(key).text("name")):
                        target = binding.owner.body.map(key)
                        project = target.text("namespace") or binding.project
                        yield (target.text("kind", "Secret"), project, name), binding.name

    def _join(self, ties: Iterable[tuple[Hashable, str]]) -> None:
        """Merges the accounts of bindings that share a Seed or credentials, unless the config lists them apart."""
        first: dict[Hashable, str] = {}
        for tie, binding in ties:
            pair = (self._by_binding[first.setdefault(tie, binding)], self._by_binding[binding])
            kept, joined = sorted(pair, key=lambda each: (each.settings is None, each.bindings[0]))
            if joined is not kept and joined.settings is None:
                kept.bindings += joined.bindings
                kept.shoots += joined.shoots
                self._by_binding |= dict.fromkeys(joined.bindings, kept)
        self.accounts = list(dict.fromkeys(self._by_binding.values()))

    def _place_quotas(self) -> None:
        for quota in self._found(OSC_QUOTA):
            name = quota.owner.name.removesuffix(QUOTA_SUFFIX)
            quota = self._in_project(quota, name)
            account = self._by_binding.get(quota.beside(name))
            (account.quotas if account else self.stray_quotas).append(quota)

    def _place_unseen(self, settings: OscSettings) -> None:
        """Puts each Shoot that only the config knows in its project's account, if the config has just one."""
        for name in settings.shoots:
            if name not in self._seen:
                project, origin = name.partition("/")[0], settings.shoots.origin(name)
                accounts = {self._by_binding[each] for each in self._stated if each.startswith(f"{project}/")}
                if len(accounts) == 1:
                    accounts.pop().unseen.append(Name(name, origin))
                else:
                    message = f"Shoot {name} was not found, so its folders are charged to no OSC account"
                    fix = "correct the name, or add the Shoot's manifest to this repository"
                    self.gaps.append(Gap(Cause.SHOOT_NOT_FOUND, message, origin, fix, holds_quota=True).within())

    def _note_unread(self, clusters: Sequence[ClusterIndex]) -> None:
        """Gives each account the gaps in its projects, since any of them may hide a Shoot."""
        unread: dict[str, list[Gap]] = {}
        for gap in (gap for cluster in clusters for gap in cluster.gaps):
            for project in gap.namespaces or ():
                unread.setdefault(project, []).append(gap)
        for namespace in self._namespaces:
            lost = (gap for gap in namespace.gaps if gap.owner and gap.owner.group_kind in GARDEN_KINDS)
            unread.setdefault(namespace.name, []).extend(lost)
        for account in self.accounts:
            projects = dict.fromkeys(binding.partition("/")[0] for binding in account.bindings)
            account.unread = [gap for project in projects for gap in unread.get(project, ())]


def _binding_name(shoot: Object) -> Name | None:
    """None for a Shoot that is surely not on OSC, or that has no workers and so no infrastructure."""
    spec, provider = shoot.spec, shoot.spec.map("provider")
    if provider.text("type") in _OTHER_CLOUDS or not provider.get("workers"):
        return None
    name = name_at(spec, "credentialsBindingName") or name_at(spec, "secretBindingName")
    if name and is_placeholder(name.text):
        raise UnknownValueError("its binding is filled in outside this repository", name.origin)
    if name is None and provider.text("type") == _PROVIDER:
        raise InputError("a Shoot with workers needs a credentialsBindingName", spec.origin())
    return name
