"""helmfile, as the registry sees it."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.helmfile.charts import Charts
from quota_lint.deploy.deployers.helmfile.evaluation import Evaluation, environments_of
from quota_lint.deploy.deployers.interface import Deployer, EntryPoint, FileTool, PendingRelease, Result
from quota_lint.deploy.discovery.index import text_of
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from quota_lint.source.tree import parent

_DEFAULT_NAMES = ("helmfile.yaml", "helmfile.yaml.gotmpl")
_STATE_KEY = re.compile(r"^(?:releases|helmfiles|bases):", re.MULTILINE)
_NAMES_MORE = re.compile(r"^(?:helmfiles|bases):|\b(?:chart|inherit):", re.MULTILINE)


class Helmfile(FileTool):
    def __init__(self, context: DeployContext) -> None:
        self._context = context
        self._charts = Charts(context)
        self._results: dict[Object, list[Result]] = {}

    def file_entry_points(self, files: list[str]) -> Iterator[EntryPoint]:
        """An entry point for each environment of each helmfile that no other one loads."""
        found: dict[str, list[EntryPoint]] = {}
        loaded: set[str] = set()
        for path in sorted(filter(self._is_state, files), key=lambda path: (path.count("/"), _is_unusual(path))):
            if path not in loaded:
                names = environments_of(path, self._context)
                evaluations = [Evaluation(path, name, self._context, self._charts) for name in names]
                found[path] = [self._entry_point(path, *each) for each in zip(names, evaluations, strict=True)]
                loaded.update(*((each.files.read.keys() | each.files.mentioned) - {path} for each in evaluations))
        return (entry_point for path, own in found.items() if path not in loaded for entry_point in own)

    def _is_state(self, path: str) -> bool:
        """Whether a file is a state file: by its name, as helmfile finds some, or else by its look."""
        if not _is_unusual(path) or basename(parent(path)) == "helmfile.d":
            return True
        text = text_of(self._context.loader.reader, path)
        return bool(_STATE_KEY.search(text) and _NAMES_MORE.search(text))

    def _entry_point(self, path: str, environment: str, evaluation: Evaluation) -> EntryPoint:
        origin, deployers = Origin.at(Place(path)), []
        for cluster, results in evaluation.by_cluster().items():
            one = Object("helmfile/v1", "Helmfile", f"{path} {environment}".rstrip(), "", origin, Map.of(origin))
            self._results[one] = results
            deployers.append((cluster, one))
        name = path if _is_unusual(path) else parent(path)
        return EntryPoint(name, [], shares_cluster=True, deployers=tuple(deployers))

    def expand(self, deployer: Deployer, destination: str) -> Iterable[Result]:
        cluster = deployer.cluster.config_name(destination)
        for result in self._results.get(deployer.object, ()):
            if isinstance(result, PendingRelease):
                result = result._replace(release=result.release._replace(cluster=cluster))
            yield result


def _is_unusual(path: str) -> bool:
    return basename(path) not in _DEFAULT_NAMES


def make(context: DeployContext) -> FileTool:
    return Helmfile(context)
