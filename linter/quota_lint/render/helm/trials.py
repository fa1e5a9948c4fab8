"""Renders a release with one set of answers: its install, and its upgrade where that can differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.render.helm import capabilities
from quota_lint.render.helm.actions import ActionRewrite
from quota_lint.render.helm.differences import IsSized, compare, gap_for
from quota_lint.render.helm.failure import explain
from quota_lint.render.helm.hooks import events_of
from quota_lint.render.helm.jobs import Jobs
from quota_lint.render.helm.output import Installation
from quota_lint.render.helm.process import Job, JobResult
from quota_lint.render.helm.release import DEFAULT_NAME, INSTALL_HOOKS, Release, value_layer
from quota_lint.render.helm.tracing import ChartOutlines
from quota_lint.render.helm.unknown_values import UnknownValue, unknown_values
from quota_lint.render.helm.values import merge, serialise
from quota_lint.render.rendered import Rendered

_SECOND_REVISION = ActionRewrite("Revision", r"(?<![\w).$])(?:\$\w*)?(?:\.\w+)*\.Release\.Revision\b", "2")
_NEVER_FAIL = ActionRewrite("fail", r"(?<![\w.$])fail\b", "substr 0 0")
_INSTALL_OR_UPGRADE = ("IsUpgrade", "IsInstall")
_COMPARISON = regex(r"\b(?:eq|ne|[gl][te])\b")


class Answers(NamedTuple):
    """The answers with which a release is rendered."""

    values: Map
    assumed_apis: tuple[str, ...] = ()
    edits: tuple[ActionRewrite, ...] = ()
    filled: tuple[UnknownValue, ...] = ()  # the values that the chart requires and nothing gives
    guessed: tuple[UnknownValue, ...] = ()  # the unknown values that the chart does not take as text

    def setting(self, unknown: UnknownValue, value: object) -> Answers:
        return self._replace(values=merge(self.values, value_layer(unknown.path, value, unknown.origin)))


class Trials:
    """Takes a release whose values are in one layer. Its methods raise InputError for a chart that cannot be read."""

    def __init__(
        self, templates: ChartOutlines, release: Release, version: Version, jobs: Jobs, is_sized: IsSized
    ) -> None:
        self.chart = templates.root
        self.release = release
        self.actions = templates.actions
        self.is_sized = is_sized
        self.first = Answers(release.values[0])  # the release as it is written
        self.lookups = self.actions.lookups if release.installed else []
        self.questions = capabilities.questions(self.actions) if release.sees_cluster_apis else []
        self._templates = templates
        self._version = version
        self._jobs = jobs
        self._values_text = serialise(self.first.values)
        self._reads_apis = bool(self.questions) or (release.sees_cluster_apis and b"APIVersions" in self._values_text)

    def asks_about(self, crds: Sequence[Object]) -> list[Object]:
        """Those of these CRDs that the chart may ask for. CRDs are large, and the others need never be parsed."""
        named = set(filter(self._can_read, set(map(capabilities.group_of, crds)))) if self._reads_apis else ()
        return [crd for crd in crds if capabilities.group_of(crd) in named] if named else []

    def _can_read(self, word: str) -> bool:
        return word.encode(errors="replace") in self._values_text or self.actions.can_read(word)

    @cached_property
    def apis(self) -> set[str]:
        release = self.release
        if not self._reads_apis:
            return set(release.api_versions)
        custom = capabilities.custom_apis(self.asks_about(release.crds))
        return {*release.api_versions, *capabilities.built_in_apis(self._version), *custom}

    def start(self, trial: Answers) -> None:
        self._jobs.start(self._job(trial))
        if self._upgrade_edits is not None:
            self._jobs.start(self._job(trial, is_upgrade=True))

    def outcome(self, trial: Answers, is_upgrade: bool = False) -> JobResult:
        return self._jobs.outcome(self._job(trial, is_upgrade))

    def installation(self, trial: Answers) -> Installation:
        return Installation(self._templates, trial.values, self.release.origin)

    def errors(self, trial: Answers) -> Iterator[str]:
        """What Helm says against its install, and then against its upgrade."""
        yield self.outcome(trial).error
        if self._upgrade_edits is not None:
            yield self.outcome(trial, is_upgrade=True).error

    def rendered(self, trial: Answers) -> Rendered:
        """The objects of an upgrade, with those that only an install makes."""
        installation, events = self.installation(trial), self.release.hooks
        installed = installation.read(self.outcome(trial).output, events)
        if self._upgrade_edits is None:
            return installed
        if (outcome := self.outcome(trial, is_upgrade=True)).failed:
            gap = explain(outcome, installation)
            gap = gap._replace(message=f"on an upgrade, {gap.message}", hides_defaults=False)
            has_excuse = self.lookups or any(unknown_values(trial.values))
            installed.gaps.append(gap._replace(broken=False) if has_excuse else gap)
            return installed
        upgraded = installation.read(outcome.output, events - INSTALL_HOOKS)
        first = [one for one in installed.objects if not (own := events_of(one)) or own & events & INSTALL_HOOKS]
        removed, changed, added = compare(first, upgraded.objects, self.is_sized)
        lasting = [[one for one in each if self._is_lasting(one)] for each in (removed, added)]
        replaced = lasting[0] if all(lasting) else []  # the two never run side by side
        if unchecked := [*changed, *replaced]:
            message = f"{self.chart} makes {unchecked[0]} in another way at its install, and only upgrades are checked"
            gap = gap_for(unchecked, Gap(Cause.CHART_DIFFERS_AT_INSTALL, message, unchecked[0].origin), self.is_sized)
            upgraded.gaps.append(gap._replace(holds_quota=False, hides_defaults=False))
        return Rendered([*upgraded.objects, *(one for one in removed if one not in replaced)], upgraded.gaps)

    def _is_lasting(self, one: Object) -> bool:
        return self.is_sized(one.group_kind) and not events_of(one)

    @cached_property
    def _upgrade_edits(self) -> tuple[ActionRewrite, ...] | None:
        """None where an upgrade cannot differ from an install."""
        if not self.release.installed:
            return None
        # On an upgrade, a chart may insist on finding what its install made, so there it is not allowed to refuse.
        asking = (action for word in _INSTALL_OR_UPGRADE for action in self.actions.containing(word))
        asks = any(not (self.lookups and self.actions.only_refuses(action)) for action in asking)
        asks = asks or any(word.encode() in self._values_text for word in _INSTALL_OR_UPGRADE)
        counts = any(_COMPARISON.search(action.bare) for action in self.actions.containing("Release.Revision"))
        return (*[_SECOND_REVISION] * counts, *[_NEVER_FAIL] * bool(self.lookups)) if asks or counts else None

    def _job(self, trial: Answers, is_upgrade: bool = False) -> Job:
        release, apis = self.release, tuple(sorted({*self.apis, *trial.assumed_apis}))
        options = [f"--kube-version={release.kubernetes_version or '{}.{}.0'.format(*self._version)}"]
        options += [f"--api-versions={api}" for api in apis]
        options += ["--is-upgrade"] * is_upgrade + ["--include-crds"] * release.includes_crds
        edits = [*trial.edits, *((self._upgrade_edits or ()) if is_upgrade else ())]
        edits += [capabilities.only(apis)] if self._reads_apis and release.installed else []
        values = self._values_text if trial.values is self.first.values else serialise(trial.values)
        return Job(self.chart, release.name or DEFAULT_NAME, release.namespace, values, tuple(options), tuple(edits))
