"""The checkouts and exports that `--with` and the config's `with` name."""

import os
from collections.abc import Iterator, Sequence

from quota_lint.config.pipes import is_pipe
from quota_lint.model.errors import UsageError
from quota_lint.model.origin import Origin, Place
from quota_lint.source.tree import relative_path


class External:
    def __init__(
        self, path: str, origin: Origin, cluster: str = "", git: str = "", ref: str = "", pipe: str = ""
    ) -> None:
        self.path = path  # from the boundary; with `git`, from the top of that repository
        self.origin = origin
        self.cluster = cluster  # the one that the config gives it to, if any
        self.git = git
        self.ref = ref
        self.pipe = pipe  # the argument, for what is no file
        self.content: object = None  # an export once it is read. A command may run twice, and a pipe can be read once


def named_externals(arguments: Sequence[str], root: str, configured: Sequence[External]) -> Iterator[External]:
    """The checkouts and exports of `--with` that the config lacks. They may lie anywhere. Raises UsageError."""
    seen = {each.path for each in configured if not each.git}
    for number, argument in enumerate(arguments, 1):
        if is_pipe(argument):
            path = f"<pipe for --with {number}>"
            yield External(path, Origin.at(Place(path)), pipe=argument)
        elif not os.path.exists(argument):
            raise UsageError(f"{argument} does not exist")
        elif (path := relative_path(os.path.realpath(argument), root)) not in seen:
            seen.add(path)
            yield External(path, Origin.at(Place(path)))
