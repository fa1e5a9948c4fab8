"""The names of charts and repositories that live elsewhere."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from quota_lint.model.regex import regex

# The ways in which kustomize lets an address begin: with a scheme, as scp does, or with a bare `github.com`.
_HOST = regex(
    r"(?P<file>file://)|(?:https?|ssh)://[^/]+/|[a-z][a-z\d-]*@[^/:]+[/:]|(?P<github>github\.com[/:])", re.IGNORECASE
)
_REPOSITORY_PATHS = (
    r"(.*?_git/[^/]+)/*(.*)",  # Azure DevOps
    r"(.+?)//(.*)",
    r"(.+?\.git)(?:/|$)(.*)",
    r"([^/]+/[^/]+)/?(.*)",
)
_FILE = regex(r"https?://[^?#]+\.(?:ya?ml|json)(?:[?#].*)?", re.IGNORECASE)
_CREDENTIALS = regex(r"(?:(?<=://)|^(?=[^/]*@))(?!git@).*@(?!sha256:)|(?<=[?&])[\w.-]+=[^\s&\"']+")


class RemoteChart(NamedTuple):
    repository: str  # https:// or oci://, without the chart's name
    name: str
    version: str  # exact, a range, an OCI digest, or empty for the latest

    def __str__(self) -> str:
        return f"{self.name} {self.version}".rstrip() + f" from {without_credentials(self.repository)}"


class RemoteRepository(NamedTuple):
    url: str
    ref: str  # a branch, tag or commit; empty for the default branch

    def __str__(self) -> str:
        return without_credentials(self.url) + (f" at {self.ref}" if self.ref else "")


Remote = RemoteChart | RemoteRepository


def without_credentials(text: str) -> str:
    """Text in which no address shows a user, a password or a query, which may hold a token."""
    return _CREDENTIALS.sub(lambda found: "***@" if found[0].endswith("@") else "***", text)


def is_remote_file(reference: str) -> bool:
    """Whether kustomize would download this as one manifest, rather than clone it."""
    return _FILE.fullmatch(reference) is not None


def parse_remote_base(reference: str) -> tuple[RemoteRepository, str] | None:
    """The repository and the folder in it; None for a local path or a remote file."""
    address, _, query = reference.removeprefix("git::").partition("?")
    host = _HOST.match(address)
    if not host or is_remote_file(reference):
        return None
    rest = address[host.end() :]
    parts = next(filter(None, (re.fullmatch(form, rest) for form in _REPOSITORY_PATHS)), None)
    repository, folder = parts.groups() if parts else (rest, "")
    url = ("https://github.com/" if host["github"] else host[0]) + repository
    return RemoteRepository(url, _ref(query)), folder.strip("/") or "."


def _ref(query: str) -> str:
    options = dict(parse_qsl(query))
    return options.get("ref") or options.get("version", "")
