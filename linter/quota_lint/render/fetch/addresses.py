"""Which addresses are handed to helm and git. They come from an untrusted repository, so only plain ones pass."""

import re

from quota_lint.model.regex import regex
from quota_lint.render.remotes import Remote, RemoteChart

_USER = r"\w[\w.~%:+=!$*-]*@"
_HOST = r"(?:[A-Za-z\d][\w.-]*|\[[\da-fA-F:]+\])"
_PATH = r"[\w.~%+=@/-]*"
_PLACE = rf"(?:{_USER})?{_HOST}(?::\d+)?(?:/{_PATH})?"

_CHART_REPOSITORY = regex(rf"(?:https?|oci)://{_PLACE}(?:\?[\w.~%&=:+-]*)?", re.ASCII)
_CHART_NAME = regex(r"\w[\w.-]*(?:/\w[\w.-]*)*", re.ASCII)
_CHART_VERSION = regex(r"(?!-)[\w.*+^~<>=!|,: -]*", re.ASCII)
_GIT_URL = regex(rf"(?:https?|ssh|git)://{_PLACE}|\w[\w.-]*@{_HOST}:(?!-){_PATH}", re.ASCII)
_GIT_REF = regex(r"(?:\w[\w./+@-]*)?", re.ASCII)


def objection(remote: Remote) -> str:
    """Why this will not be fetched; empty if it may be."""
    if isinstance(remote, RemoteChart):
        checks = [
            (_CHART_REPOSITORY, remote.repository, "the repository is not a plain https, http or oci address"),
            (_CHART_NAME, remote.name, "that is not the name of a chart"),
            (_CHART_VERSION, remote.version, "that is not a version or a range"),
        ]
    else:
        checks = [
            (_GIT_URL, remote.url, "that is not a plain https, http, ssh or git address"),
            (_GIT_REF, remote.ref, "that is not a branch, a tag or a commit"),
        ]
    return next((reason for pattern, text, reason in checks if not pattern.fullmatch(text)), "")
