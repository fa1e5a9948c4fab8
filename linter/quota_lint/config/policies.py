"""Loads the rules: one YAML file each."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import NamedTuple

from quota_lint.config.definitions import is_definition
from quota_lint.config.folders import read_maps
from quota_lint.config.loading import config_quantity
from quota_lint.config.settings import Config, Override
from quota_lint.config.validation import validate
from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.finding import Severity
from quota_lint.model.origin import Origin
from quota_lint.model.prose import suggestion
from quota_lint.model.values import Map, type_name
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.worktree import WorkTree

_ONLY_BUILT_IN = ("check", "silences")


class Example(NamedTuple):
    title: str
    fails: bool
    manifests: str
    config: Map
    origin: Origin  # of `manifests`

    @classmethod
    def of(cls, written: Map) -> "Example":
        title, manifests = written.text("fails") or written.text("passes"), written["manifests"]
        return cls(title, "fails" in written, manifests, written.map("config"), written.origin("manifests"))


class Policy(NamedTuple):
    id: str
    severity: Severity
    summary: str
    help: str  # Markdown; the summary, if the file gives no more
    enabled: bool
    written: Map
    built_in: bool = True

    @classmethod
    def of(cls, written: Map, built_in: bool) -> "Policy":
        severity, summary = Severity.named(written["severity"]), written["summary"]
        enabled = written.flag("enabled", True)
        return cls(written["id"], severity, summary, written.text("help", summary), enabled, written, built_in)

    @property
    def examples(self) -> list[Example]:
        return [Example.of(each) for each in self.written.maps("examples")]

    def setting(self, config: Config) -> str:
        """A severity, `on` or `off`, before any override."""
        return config.rules.text(self.id, "on" if self.enabled else "off")

    def severity_under(self, setting: str) -> Severity | None:
        """The severity under a setting of `rules`. None where that is `off`."""
        return None if setting == "off" else self.severity if setting == "on" else Severity.named(setting)

    def parameters(self, config: Config, overrides: Iterable[Override] = ()) -> Map:
        """The policy's defaults, under the config's values, under those of the overrides. Raises InputError."""
        merged = self.written.map("parameters").fork()
        layers = [config.parameters.map(self.id), *(each.parameters.map(self.id) for each in overrides)]
        for given, name, value in ((layer, *entry) for layer in layers for entry in layer.items()):
            if name not in merged:
                raise InputError(f"{self.id} has no parameter `{name}`{suggestion(name, merged)}", given.origin(name))
            if any(isinstance(value, kind) != isinstance(merged[name], kind) for kind in (list, dict, bool)):
                raise given.wrong(name, type_name(merged[name]))
            merged.put(name, value, given.origin(name))
        ranges = self.written.map("parameter-ranges")
        for name in ranges:
            if name not in merged:
                raise InputError(f"there is no parameter `{name}`{suggestion(name, merged)}", ranges.origin(name))
            least, most = (config_quantity(ranges.map(name), end) for end in ("min", "max"))
            if not least <= config_quantity(merged, name) <= most:
                bounds, default = "from {min} to {max}".format_map(ranges[name]), self.written["parameters"][name]
                raise InputError(f"`{name}` must be {bounds}; its default is {default}", merged.origin(name))
        return merged


@cache
def built_in_policies() -> dict[str, Policy]:
    """The policies that ship, by id. They are validated by the tests rather than on every run."""
    reader = Reader(WorkTree(import_module("quota_lint.policies").__path__[0]))
    files = (reader.settings(name, Dialect.KUSTOMIZE) for name in reader.tree.entries(".") if name.endswith(".yaml"))
    return {written["id"]: Policy.of(written, built_in=True) for written in files}


def load_policies(reader: Reader, config: Config) -> dict[str, Policy]:
    """The built-in policies and the user's. Raises InputError, also if the config names an unknown rule."""
    policies = built_in_policies() | read_policies(reader, config.policy_paths)
    check_rule_names(config, policies)
    return policies


def read_policies(reader: Reader, paths: Iterable[str]) -> dict[str, Policy]:
    """The policies in files and folders. An exact copy of a built-in one is that policy. Raises InputError."""
    policies: dict[str, Policy] = {}
    for written in read_maps(reader, paths, "policy"):
        if is_definition(written):
            continue
        same = next((each for each in built_in_policies().values() if each.written == written), None)
        policy, origin = same or _user_policy(written), written.origin("id")
        if not same and policy.id in built_in_policies():
            raise InputError(f"`{policy.id}` is a built-in rule; choose another id", origin)
        if other := policies.get(policy.id):
            raise InputError(f"`{policy.id}` is already defined in {other.written.origin().path}", origin)
        policies[policy.id] = policy
    return policies


def check_rule_names(config: Config, policies: dict[str, Policy]) -> None:
    settings = (
        config.rules,
        config.parameters,
        *(each for one in config.overrides for each in (one.rules, one.parameters)),
    )
    named = [(rule, each.origin(rule)) for each in settings for rule in each]
    for rule, origin in (*named, *((ignore.rule, ignore.origin) for ignore in config.ignores)):
        if rule not in policies:
            raise InputError(f"there is no rule `{rule}`{suggestion(rule, policies)}", origin)
    for rule in config.parameters:
        policies[rule].parameters(config)
    for override in config.overrides:
        for rule in override.parameters:
            policies[rule].parameters(config, [override])


def _user_policy(written: Map) -> Policy:
    for key in filter(written.__contains__, _ONLY_BUILT_IN):
        raise InputError(f"only built-in rules have `{key}`; write an `assert` or a `schema`", written.origin(key))
    if not re.fullmatch("[a-z][a-z0-9-]*", written.text("id", "absent")):
        raise InputError(
            "`id` must be lower-case letters, digits and `-`, starting with a letter", written.origin("id")
        )
    if _size(written) > limits.POLICY_VALUES:
        raise LimitError(f"this policy has more than the limit of {limits.POLICY_VALUES:,} values", written.origin())
    try:
        validate(written, "policy")
    except RecursionError:
        raise InputError("this policy is nested too deeply", written.origin()) from None
    _needs_one(written, "a policy", "assert", "schema")
    if "target" not in written:
        raise InputError("a policy needs `target`", written.origin())
    for example in written.maps("examples"):
        _needs_one(example, "an example", "passes", "fails")
    return Policy.of(written, built_in=False)


def _size(value: object) -> int:
    return 1 + sum(map(_size, value.values() if isinstance(value, Map) else value if isinstance(value, list) else ()))


def _needs_one(written: Map, what: str, one: str, other: str) -> None:
    if (one in written) == (other in written):
        raise InputError(f"{what} needs either `{one}` or `{other}`", written.origin(other))
