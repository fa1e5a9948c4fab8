"""The ways in which reading can stop."""

from quota_lint.model.origin import Origin


class UsageError(Exception):
    """The run cannot be done at all: a bad argument, a missing path."""


class InputError(Exception):
    """Something in the repository is broken. The message never quotes a value that could be a secret."""

    def __init__(self, message: str, origin: Origin) -> None:
        super().__init__(message)
        self.message = message
        self.origin = origin


class UnknownValueError(InputError):
    """A field holds a placeholder that something outside git fills in. Nothing is broken, but it cannot be read."""


class LimitError(InputError):
    """The input is past one of the limits in `limits`."""


class LostInputError(InputError):
    """This machine hides part of the repository: a file cannot be opened, or a sparse checkout lacks it."""


class FileSizeError(LimitError, LostInputError):
    """A file is too large to be read at all."""


class SubmoduleError(InputError):
    """A path is in a git submodule that is not checked out. Nothing is broken, but it cannot be read."""


class UndecidedError(InputError):
    """What a policy does depends on something that git does not show, or that is not evaluated. Nothing is broken."""
