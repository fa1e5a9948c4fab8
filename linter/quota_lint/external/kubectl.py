"""Lists objects through the user's kubectl. It runs nothing but `get` and `config`."""

import json
import subprocess
from typing import Any

from quota_lint.model.errors import UsageError
from quota_lint.render.remotes import without_credentials

_LONGEST_REASON = 300


class ForbiddenError(Exception):
    """The user's role does not allow it."""


class NotFoundError(Exception):
    """The cluster has no such kind of object, or no such object."""


class Kubectl:
    """The user's kubectl. Its methods raise UsageError if it takes too long, or fails in an unforeseen way."""

    def __init__(self, context: str | None, seconds: int) -> None:
        self._context = context
        self._seconds = seconds

    def context_name(self) -> str:
        return self._context or self._setting("{.current-context}")

    def default_namespace(self) -> str:
        return self._setting("{.contexts[0].context.namespace}")

    def _setting(self, path: str) -> str:
        """One value of the kubeconfig. Empty where there is none, as in a pod."""
        done = self._run("config", "view", "--minify", f"--output=jsonpath={path}")
        return "" if done.returncode else done.stdout.decode(errors="replace").strip()

    def get(self, resource: str, *selection: str) -> list[dict[str, Any]]:
        """The objects of a resource. Raises ForbiddenError and NotFoundError."""
        done = self._run("get", resource, *selection, "--output=json")
        if done.returncode:
            reason = "".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
            if "(Forbidden)" in reason:
                raise ForbiddenError
            if "(NotFound)" in reason or "doesn't have a resource type" in reason:
                raise NotFoundError
            raise UsageError(f"kubectl cannot get {resource}: {without_credentials(reason)[:_LONGEST_REASON]}")
        try:
            printed = json.loads(done.stdout)
            return [each for each in printed.get("items", [printed]) if each["metadata"]["name"] and each["kind"]]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UsageError(f"kubectl printed no list of {resource}") from None

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = ["kubectl", *arguments, *([f"--context={self._context}"] if self._context else [])]
        try:
            return subprocess.run(command, capture_output=True, timeout=self._seconds, check=False)
        except OSError as error:
            raise UsageError(f"cannot run kubectl: {error.strerror}") from None
        except subprocess.TimeoutExpired:
            what = " ".join(arguments[:2])
            raise UsageError(f"`kubectl {what}` did not finish in {self._seconds} s; raise --timeout") from None
