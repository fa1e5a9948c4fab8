"""The charts whose objects can be made from a release's values, where the chart is absent or wants a live cluster."""

from collections.abc import Callable

from quota_lint.config.settings import Version
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.helm import runner_scale_set
from quota_lint.render.helm.release import Release

KNOWN_CHARTS: dict[str, Callable[[Release, Map, Version], Object]] = {
    runner_scale_set.CHART: runner_scale_set.from_values
}
