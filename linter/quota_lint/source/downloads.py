"""Chart dependencies that `helm dependency build` has put on disk, and that no commit holds."""

from contextlib import suppress

from quota_lint.model.errors import InputError
from quota_lint.source.gittree import GitTree
from quota_lint.source.reader import Reader
from quota_lint.source.tree import Tree, join, parent


def lend_downloads(commit: GitTree, disk: Tree) -> None:
    """Gives a commit each archive on disk that is the very version of a remote chart which it names."""
    reader = Reader(commit)
    for path in commit.paths:
        if path.rpartition("/")[2] in ("Chart.yaml", "Chart.lock"):
            folder = join(parent(path), "charts")
            with suppress(InputError):
                for entry in reader.settings(path).maps("dependencies") if disk.is_folder(folder) else ():
                    name = f"{entry.get('name')}-{entry.get('version')}.tgz"
                    if name in disk.entries(folder) and not entry.text("repository").startswith("file://"):
                        commit.add(join(folder, name), disk.read(join(folder, name)))
