"""The repository and revision that an Application's source or a git generator names."""

import re

from quota_lint.deploy.deployers.argo.build_variables import optional_text
from quota_lint.deploy.repositories import Checkout, Repositories
from quota_lint.model.values import Map
from quota_lint.render.remotes import RemoteRepository

_RANGE = re.compile(r"[<>=~^*,| ]|^v?\d+(?:\.\d+)?\.[xX]$")


def checkout_of(repositories: Repositories, holder: Map, path: str, revision_key: str = "targetRevision") -> Checkout:
    """The repository in which `path` is sought, at a branch, tag, commit or range of tags. Raises OutOfReachError."""
    url, origin, revision = holder.text("repoURL"), holder.origin("repoURL"), optional_text(holder, revision_key)
    if _RANGE.search(revision) and "{{" not in revision:
        return repositories.checkout_range(url, holder.text("tagPrefix") + revision, path, origin)
    return repositories.checkout(RemoteRepository(url, "" if revision == "HEAD" else revision), path, origin)
