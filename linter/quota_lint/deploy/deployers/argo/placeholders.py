"""The parts of an Application that git does not show."""

import re

from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.render.helm.release import UNKNOWN

NOT_EVALUATED = "{{unknown}}"  # stands for the result of a template that could not be evaluated
CLUSTERS_FIX = "name the clusters, with their labels, under `clusters` in .quota-lint.yaml"

# `{{ .Release.Name }}` and `{{include "name" .}}` are not placeholders: they are on their way to Helm's `tpl`.
PLACEHOLDER_PATTERN = re.compile(r'(\{\{(?![\s.$-])[^{}"]*\}\})')


def as_unknown(text: str) -> str:
    """Text in which each `{{placeholder}}` is the mark that Helm and Kustomize are given for an unknown value."""
    return PLACEHOLDER_PATTERN.sub(UNKNOWN, text)


def not_known(what: str, origin: Origin) -> Gap:
    return Gap(Cause.VALUE_OUTSIDE_GIT, f"{what} depends on a value that is not in git", origin, CLUSTERS_FIX)
