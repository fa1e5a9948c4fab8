"""The file patterns of Flux's sources: those that leave files out, and those that copy them."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from quota_lint.deploy.discovery.index import text_of
from quota_lint.source.reader import Reader
from quota_lint.source.tree import is_within, join, lineage, parent

IGNORE_FILE = ".sourceignore"
# Of the files that Flux leaves out where a source has no pattern of its own, those that may hold YAML.
_USUAL = (
    ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml "
    "codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml"
)


def matched_depths(pattern: str, names: Sequence[str]) -> set[int]:
    """How many of a path's names the pattern can match, from the first. `**` is any number of them."""
    depths = {0}
    for part in filter(None, pattern.replace("[^", "[!").split("/")):
        if part == "**":
            depths = set(range(min(depths), len(names) + 1))
        elif not (depths := {at + 1 for at in depths if at < len(names) and fnmatchcase(names[at], part)}):
            break
    return depths


class _Rule(NamedTuple):
    """One line of a `.sourceignore`. Unlike in git, `!` takes a file back even from a folder that is left out."""

    pattern: str
    only_folders: bool
    leaves_out: bool

    def matches(self, names: Sequence[str]) -> bool:
        return any(depth and depth + self.only_folders <= len(names) for depth in matched_depths(self.pattern, names))


def _rules(lines: Sequence[str]) -> Iterator[_Rule]:
    for line in lines:
        if line.strip() and not line.startswith("#"):
            pattern = line.removeprefix("!").rstrip(" ")
            bare = pattern.removesuffix("/")
            yield _Rule(bare if "/" in bare else f"**/{bare}", bare != pattern, not line.startswith("!"))


class Exclusions:
    """Which files of a repository are missing from a source: by `.sourceignore`, `ignore` or `sparseCheckout`."""

    def __init__(self, reader: Reader, root: str, files: Sequence[str], ignore: str, sparse: Sequence[str]) -> None:
        """`files` are the repository's `.sourceignore` files."""
        self._root = root
        self._sparse = [join(root, folder.strip("/").removeprefix("./")) for folder in sparse]
        self._by_folder = {parent(file): [*_rules(text_of(reader, file).splitlines())] for file in files}
        self._last = [*_rules(ignore.splitlines())]
        if not (self._last or any(self._by_folder.values())):
            self._last = [*_rules(_USUAL.split())]

    def __contains__(self, path: object) -> bool:
        file = str(path)
        if self._sparse and not any(is_within(file, folder) for folder in self._sparse):
            return True
        layers = [(folder, self._by_folder[folder]) for folder in lineage(parent(file)) if folder in self._by_folder]
        for folder, rules in ((self._root, self._last), *layers):
            names = file.removeprefix(f"{folder}/").split("/")
            if rule := next((rule for rule in reversed(rules) if rule.matches(names)), None):
                return rule.leaves_out
        return False
