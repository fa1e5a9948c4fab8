"""Renders one release as a cluster would get it.

`helm template` knows no cluster, and git may not hold every value. Where the chart's text shows that an answer can
matter, the release is rendered again with another answer. What a quota sees differently then is a gap.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.prose import listed
from quota_lint.render.helm import capabilities
from quota_lint.render.helm.actions import ActionRewrite
from quota_lint.render.helm.differences import compare, gap_for, shows
from quota_lint.render.helm.failure import explain, is_a_syntax_error, position
from quota_lint.render.helm.missing_values import missing_values
from quota_lint.render.helm.process import JobResult
from quota_lint.render.helm.trials import Answers, Trials
from quota_lint.render.helm.unknown_values import UnknownValue, stand_ins, unknown_values
from quota_lint.render.helm.unrendered import kinds_in
from quota_lint.render.rendered import Rendered

_LOOKUP = r"(?<![\w.$])lookup(?=\s)"
_LOOKUP_BUT_OF_A_SECRET = rf'{_LOOKUP}(?!\s+"v1"\s+"Secret")'
_CRD_FIX = "if the cluster has that API, keep its CRD in this repository"


class Rendering:
    """Starts Helm in the background. Its methods raise InputError for a chart that cannot be read."""

    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self._chart, self._release, self._actions = trials.chart, trials.release, trials.actions
        self._first, self._is_sized = trials.first, trials.is_sized
        self._absent_apis = capabilities.absent_custom_apis(trials.questions, trials.apis)
        self._trials_left = limits.HELM_TRIALS
        trials.start(self._first)
        if self._absent_apis:
            trials.start(self._first._replace(assumed_apis=tuple(self._absent_apis)))

    def result(self) -> Rendered | Gap:
        """Waits for Helm. A Gap alone means that none of the release could be rendered."""
        trial = next(filter(None, map(self._completed, self._first_trials())), None)
        if trial is None:
            return self._failure()
        objects, gaps = self.trials.rendered(trial)
        if any(self._changes(trial, each, objects) for each in trial.filled):
            return self._failure()
        uncertain: set[Object] = set()
        for unknown, changes in self._unknown_changes(trial, objects):
            if changes is None and unknown in trial.guessed:
                return self._failure()
            uncertain.update(changes or ())
            vague = unknown.gap._replace(hides_defaults=False, hides_objects=False)
            gaps.append(gap_for(changes, unknown.gap, self._is_sized) if changes else vague)
        gaps += [*self._api_gaps(trial, objects), *self._lookup_gaps(trial)]
        return Rendered([one for one in objects if one not in uncertain], gaps)

    # Finding answers with which the chart renders

    @cached_property
    def _unknowns(self) -> list[tuple[UnknownValue, list[object]]]:
        """Each unknown value, with what to try in its place."""
        return [(each, stand_ins(each, self._chart, self._actions)) for each in unknown_values(self._first.values)]

    def _first_trials(self) -> Iterator[Answers]:
        """The release as it is written; then with the APIs that the chart may insist on; then with guessed values."""
        yield (trial := self._first)
        if (outcome := self.trials.outcome(trial)).obstacle or is_a_syntax_error(outcome.error):
            return
        if self._absent_apis:
            yield (trial := trial._replace(assumed_apis=tuple(self._absent_apis)))
        for unknown, values in self._unknowns:
            if len(values) > 1:
                trial = trial.setting(unknown, values[0])._replace(guessed=(*trial.guessed, unknown))
        if trial.guessed:
            yield trial

    def _completed(self, trial: Answers) -> Answers | None:
        """The trial with a placeholder for each value that the chart requires, if it then renders."""
        while (outcome := self.trials.outcome(trial)).failed:
            paths = missing_values(outcome.error, self.trials.installation(trial), self._actions)
            if not (paths and self._may_try(1)):
                return None
            for path in paths:
                missing = UnknownValue(path, f"${{VALUE_{len(trial.filled)}}}", self._release.origin)
                trial = trial.setting(missing, missing.text)._replace(filled=(*trial.filled, missing))
        return trial

    def _may_try(self, count: int) -> bool:
        """Takes this many trials from the release's limit, if it has them."""
        has_room = count <= self._trials_left
        self._trials_left -= count * has_room
        return has_room

    def _failure(self) -> Gap:
        """Why the release does not render as it is written. The chart is not blamed for what it could not be told."""
        outcome = self.trials.outcome(self._first)
        gap = explain(outcome, self.trials.installation(self._first))
        if outcome.obstacle or is_a_syntax_error(outcome.error) or "/templates/" not in outcome.error:
            return gap
        if gap.cause is not Cause.CHART_VALUE_MISSING and (suspects := self._suspects(outcome)):
            cause = suspects[0].gap
            return cause._replace(message=f"{self._chart} cannot be rendered, as {cause.message}")
        return next(self._lookup_gaps(self._first), gap) if gap.broken or "lookup" in outcome.error else gap

    def _suspects(self, outcome: JobResult) -> list[UnknownValue]:
        """The unknown values that may have made the chart fail, the likeliest first."""
        if "YAML parse error" in outcome.error:
            return [each for each, _ in self._unknowns if each.text in outcome.output]
        quoted = [each for each, _ in self._unknowns if each.text in outcome.error]
        used = [each for each, values in self._unknowns if values]
        named = [each for each, _ in self._unknowns if self._actions.containing(f".{each.key}")]
        return [*quoted, *used, *named]

    # What the answers change

    def _differing(self, trials: list[Answers], objects: list[Object], unknown: str = "") -> list[Object] | None:
        """The objects that differ in any of these trials. None if the chart refuses them all."""
        for trial in trials:
            self.trials.start(trial)
        if any(self.trials.outcome(trial).obstacle for trial in trials):
            return objects
        others = [self.trials.rendered(trial).objects for trial in map(self._completed, trials) if trial]
        found = [one for other in others for one in compare(objects, other, self._is_sized, unknown).objects]
        return found if others else None

    def _changes(self, trial: Answers, missing: UnknownValue, objects: list[Object]) -> bool:
        """Whether a required value can change anything that a quota sees."""
        if any(shows(one, missing.text, self._is_sized) for one in objects):
            return True
        values = stand_ins(missing, self._chart, self._actions)
        others = [trial.setting(missing, each) for each in values]
        return not self._may_try(len(others)) or bool(self._differing(others, objects))

    def _unknown_changes(
        self, trial: Answers, objects: list[Object]
    ) -> Iterator[tuple[UnknownValue, list[Object] | None]]:
        """Each unknown value that matters, with the objects that depend on it, or None if those cannot be told."""
        for unknown, values in self._unknowns:
            is_guessed = unknown in trial.guessed
            others = [trial.setting(unknown, each) for each in values[is_guessed:]]
            if not self._may_try(len(others)):
                yield unknown, None
            elif changes := self._differing(others, objects, unknown.text):
                yield unknown, changes
            elif changes is None and is_guessed:
                yield unknown, None

    def _api_gaps(self, trial: Answers, objects: list[Object]) -> Iterator[Gap]:
        origin, absent = self._release.origin, self._absent_apis
        if absent and not trial.assumed_apis:
            changes = self._differing([trial._replace(assumed_apis=tuple(absent))], objects)
            if changes:
                made = {one.group_kind[0] for one in changes if self._is_sized(one.group_kind)}
                apis = [api for api in absent if api.partition("/")[0] in made] or list(absent)
                message = f"{self._chart} makes other objects where there is {listed(apis, most=3)}"
                gap = Gap(Cause.CHART_ASKS_FOR_API, f"{message}, which git does not show", origin, _CRD_FIX)
                yield gap_for(changes, gap._replace(origin=absent[apis[0]].origin(origin)), self._is_sized)
        if self._release.installed:
            for api, action in capabilities.wrongly_answered(self.trials.questions, self.trials.apis):
                message = f"{self._chart} asks for {api}, which `helm template` has and the cluster does not"
                yield Gap(Cause.CHART_ASKS_FOR_API, message, action.origin(origin), hides_defaults=False)

    def _lookup_gaps(self, trial: Answers) -> Iterator[Gap]:
        """Has each `lookup` that could size something stop the render, to learn whether these values reach it."""
        edits = []
        for chart, name in dict.fromkeys((action.chart, action.file) for action in self.trials.lookups):
            kinds = kinds_in(chart.files[name].data)
            # A helper that looks up a Secret is keeping a password.
            pattern = _LOOKUP_BUT_OF_A_SECRET if name.rpartition("/")[2].startswith("_") else _LOOKUP
            is_found = any(each[:2] == (chart, name) and re.search(pattern, each.code) for each in self.trials.lookups)
            if is_found and (not kinds or pattern != _LOOKUP or any(map(self._is_sized, kinds))):
                edits.append(ActionRewrite("lookup", pattern, "fail", chart.files[name].path))
        errors = self.trials.errors(trial._replace(edits=tuple(edits))) if edits else ()
        if error := next((error for error in errors if "wrong number of args for fail" in error), ""):
            message = f"{self._chart} reads the live cluster with `lookup`, which finds nothing here"
            origin = position(error, self.trials.installation(trial))
            yield Gap(Cause.CHART_READS_CLUSTER, message, origin, hides_defaults=False)
