"""The variables, such as `$ARGOCD_APP_NAME`, that Argo CD fills in to the options of a source."""

import re

from quota_lint.deploy.deployers.argo.placeholders import as_unknown
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.helm.release import UNKNOWN
from quota_lint.source.scalars import as_text

_REFERENCE = re.compile(r"\$(?:\{(?P<braced>[^{}]*)\}|(?P<bare>[-*#$@!?\d]|\w+))", re.ASCII)  # as Go's os.Expand


def expand_variables(text: str, application: Object, source: Map) -> str:
    """Text with its build variables filled in. The commit is never known.

    Argo CD makes any other variable empty, but `${NAME}` stays unknown: Flux or `envsubst` may get to it first.
    """
    if "$" not in text:
        return text
    written = {
        "ARGOCD_APP_NAME": application.name,
        "ARGOCD_APP_NAMESPACE": application.spec.map("destination").text("namespace"),
        "ARGOCD_APP_PROJECT_NAME": application.spec.text("project"),
        "ARGOCD_APP_SOURCE_REPO_URL": source.text("repoURL"),
        "ARGOCD_APP_SOURCE_PATH": source.text("path"),
        "ARGOCD_APP_SOURCE_TARGET_REVISION": optional_text(source, "targetRevision"),
        **{f"ARGOCD_APP_REVISION{ending}": UNKNOWN for ending in ("", "_SHORT", "_SHORT_8")},
        "$": "$",
    }

    def value(reference: re.Match[str]) -> str:
        name = reference["braced"] or reference["bare"]
        if name in written:
            return as_unknown(written[name])
        return UNKNOWN if reference["braced"] else ""

    return _REFERENCE.sub(value, text)


def optional_text(holder: Map, key: str) -> str:
    """A field that should be text, but is often left unquoted: a version, or a parameter's value."""
    value = holder.get(key)
    if isinstance(value, dict | list):
        raise holder.wrong(key, "text")
    return "" if value is None else as_text(value)
