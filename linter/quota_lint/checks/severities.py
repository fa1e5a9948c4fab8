"""The severity that the config's `rules` and `overrides` give a fault."""

from quota_lint.checks.overrides import Overrides
from quota_lint.config.policies import Policy
from quota_lint.config.settings import Config
from quota_lint.model.finding import Fault, Severity


class Severities:
    def __init__(self, config: Config, overrides: Overrides) -> None:
        self._config = config
        self._overrides = overrides
        self._overridden: dict[str, set[str]] = {}  # by rule, the settings that it has anywhere
        for override in config.overrides:
            for rule, setting in override.rules.items():
                self._overridden.setdefault(rule, set()).add(setting)

    def may_be_on(self, policy: Policy) -> bool:
        return {policy.setting(self._config), *self._overridden.get(policy.id, ())} != {"off"}

    def of(self, policy: Policy, fault: Fault) -> Severity | None:
        """A fault's severity. None where its rule is off."""
        setting = policy.setting(self._config)
        if policy.id in self._overridden:
            for override in self._overrides.covering(fault):
                setting = override.rules.get(policy.id, setting)
        return policy.severity_under(setting)
