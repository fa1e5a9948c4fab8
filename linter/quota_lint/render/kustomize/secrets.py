"""Secrets whose values are out of reach: git-ignored, or encrypted. Each input is one Secret, and leaves no doubt."""

import re
from collections.abc import Iterator
from posixpath import basename

from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect

_SECRET_NAME = regex(
    r"(?:secret|credential|password|token)s?(?:[-._](?:patch|local))?(?:\.\w+)+$|(?:^|/)secrets?[-/][^/]+$|\.(?:enc|sops)\.",
    re.IGNORECASE,
)
_ENCRYPTED = "ENC["  # how SOPS starts a value


class AbsentInputError(OutOfReachError):
    """A kustomization names a file that git ignores and that is not on disk, or that git-crypt has encrypted."""

    def __init__(self, path: str, why: str, origin: Origin) -> None:
        self.path = path
        self.is_secret = is_secret_name(path)
        gap = Gap(Cause.FILE_OUTSIDE_GIT, f"{path} {why}", origin, "put a readable copy of the file in place")
        super().__init__(harmless(gap) if self.is_secret else gap)


def is_secret_name(path: str) -> bool:
    """True for `db-secret.yaml` and `secrets/db.yaml`, but not for `token-service/deploy.yaml`."""
    return _SECRET_NAME.search(path) is not None


def harmless(gap: Gap) -> Gap:
    """A gap that touches no verdict. It still stops `render`, which cannot print what it has not read."""
    return gap._replace(hides_defaults=False, hides_objects=False).within()


def stand_in_secret(path: str, origin: Origin, metadata: Map | None = None) -> Object:
    """The Secret that a file is taken to hold. Unless `metadata` is known, it is named after the file."""
    named = metadata or {"name": re.sub(r"[^a-z\d]+", "-", path.lower()).strip("-") or basename(path)}
    return Object.of(Map.of(origin, {"apiVersion": "v1", "kind": "Secret", "metadata": named}))


def ksops_secrets(reader: Reader, config: Object, paths: list[str]) -> Iterator[Object]:
    """What the KSOPS plugin makes of its `files`, which are at `paths`, and of `secretFrom`. Nothing is decrypted."""
    for path in paths:
        for one in reader.manifest(path, Dialect.KUSTOMIZE).objects:
            if one.kind != "Secret" and not one.kind.startswith(_ENCRYPTED):
                message = f"{path} has an encrypted {one.kind}, which is never decrypted"
                raise OutOfReachError(Gap(Cause.KUSTOMIZE_PLUGIN, message, config.origin))
            is_clear = one.kind == "Secret" and _ENCRYPTED not in one.name + one.namespace
            yield one if is_clear else stand_in_secret(f"{path}:{one.origin.place.line}", config.origin)
    for entry in config.body.maps("secretFrom"):
        yield stand_in_secret(config.name, config.origin, entry.map("metadata"))
