"""Lists the files under the given paths, and what the checkout hides of them."""

from collections.abc import Callable, Iterable

from quota_lint.config.settings import PathTest
from quota_lint.deploy.discovery.index import may_hold_objects, text_of
from quota_lint.deploy.discovery.unparsed import guess_constructed_kinds, other_format
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin, Place
from quota_lint.source.reader import MANIFEST_SUFFIXES, Reader, is_piped
from quota_lint.source.tree import EntryType, parent

Listing = Callable[[str], Iterable[str]]  # the files that git carries beneath a folder

_INPUT_ENDINGS = (*MANIFEST_SUFFIXES, "/kustomization")


class Scan:
    """Every file under some paths. Each is in `files`, in `excluded` or behind one of `gaps`."""

    def __init__(self, reader: Reader, paths: list[str], excludes: PathTest | None, listing: Listing) -> None:
        self.paths = paths
        self.given = set(paths)
        self.files: dict[str, None] = {}
        self.excluded: list[str] = []
        self.gaps: list[Gap] = []  # one for each file or folder that cannot be seen
        self._reader = reader
        for path in paths:
            if is_piped(path) or not reader.tree.is_folder(path):
                self.files[path] = None
                continue
            # A path that was asked for by name is read even if the config excludes it.
            is_excluded = None if excludes and path != "." and (excludes(path) or excludes(f"{path}/")) else excludes
            for file in listing(path):
                self._add(file, is_excluded)

    def _add(self, path: str, is_excluded: PathTest | None) -> None:
        found = self._reader.tree.type_of(path)
        if is_excluded and is_excluded(f"{path}/" if found is EntryType.FOLDER else path):
            self.excluded.append(path)
        elif found in (EntryType.FILE, EntryType.LINK) or not self._is_hidden(path):
            self.files[path] = None

    def _is_hidden(self, path: str) -> bool:
        try:
            self._reader.tree.require_checked_out(path, Origin.at(Place(path)))
        except InputError as error:
            gap = Gap.of(error)._replace(everywhere=True)
            if not gap.lost or has_input_name(path) or self._reader.tree.is_folder(path):
                self.gaps.append(gap)
                return True
        return False

    def worth_reading(self, files: Iterable[str]) -> list[str]:
        """The files that may hold objects, in any format.

        A link counts where it lies. A folder whose files are all linked to only serves those links, and is left out.
        """
        found = list(filter(self._is_worth_reading, files))
        targets = {link: self.target(link) for link in found if self._reader.tree.type_of(link) is EntryType.LINK}
        linked = {real for link, real in targets.items() if parent(real) != parent(link)}
        own = {parent(file) for file in found if file not in linked} if linked else set()
        beside = {link: real for link, real in targets.items() if parent(real) == parent(link)}
        aliases = {link for link, real in beside.items() if self._reader.tree.is_file(real) and has_input_name(real)}
        return [file for file in found if file not in aliases and (file not in linked or parent(file) in own)]

    def target(self, link: str) -> str:
        """The path that a link leads to."""
        try:
            return self._reader.tree.real(link)
        except InputError:  # it leads outside the repository, which loading it reports
            return link

    def _is_worth_reading(self, file: str) -> bool:
        if not (file.endswith(MANIFEST_SUFFIXES) or file in self.given or has_input_name(file)):
            return False
        if self._reader.tree.type_of(file) is EntryType.LINK:
            real = self.target(file)
            if self._reader.tree.is_folder(real) or (file.endswith(".json") and not self._reader.tree.is_file(real)):
                return False
        if may_hold_objects(self._reader, file) or file in self.given:
            return True
        return bool(other_format(file) and guess_constructed_kinds(text_of(self._reader, file)))


def has_input_name(path: str) -> bool:
    """Whether a file's name is that of a manifest, a kustomization, a template or another tool's input."""
    return f"/{path.lower()}".endswith(_INPUT_ENDINGS) or bool(other_format(path))
