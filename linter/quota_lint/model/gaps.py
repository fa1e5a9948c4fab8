"""What could not be read. Unknown is not zero: every stage returns its gaps beside its result."""

from typing import NamedTuple

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError, LostInputError, SubmoduleError, UnknownValueError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin

OUT_OF_SIGHT_FIX = "nothing in git can show it, so keep room for it under `reserved` in .quota-lint.yaml"
EXCLUDE_FIX = "list it under `exclude` in .quota-lint.yaml"
_UNKNOWN_VALUE_FIX = (
    "give a chart's value under `charts` in .quota-lint.yaml, or a manifest's `${NAME}` under `variables`; "
    "for any other placeholder, pipe the rendered manifests to `quota-lint -`"
)


class Gap(NamedTuple):
    """Something that was not read or cannot be sized, and where that may matter."""

    cause: Cause
    message: str  # this one in particular, as a sentence with no full stop
    origin: Origin
    fix: str = ""
    broken: bool = False  # the input is at fault, rather than out of reach
    namespaces: frozenset[str] | None = None  # where the unread part may land; None is anywhere in the cluster
    everywhere: bool = False  # it may land in any namespace of any cluster
    lost: bool = False  # this machine hides it, and another would not
    holds_quota: bool = False  # the unread part is known to define a quota
    quota_namespaces: frozenset[str] | None = None  # where it does, if that is known more closely than `namespaces`
    notable: bool = False  # worth a finding even where no quota is in sight
    hides_defaults: bool = True  # the unread part may hold a LimitRange or a patch that supplies a missing key
    is_guess: bool = False  # something else was read in its place, so no fault there is certain
    hides_objects: bool = True  # False where an object was read, but not all that it runs can be sized
    owner: Object | None = None  # that object
    only_kinds: frozenset[str] = frozenset()  # if it holds just these, it matters only to a quota that counts them
    only_sizes: bool = False  # it can change what a container requests, but no count
    unread_path: str = ""  # the file, overlay or chart of this repository, if none of it could be read
    source: str = ""  # the name of the chart, or the address, that was not read; never shown

    @classmethod
    def of(cls, error: InputError, subject: str = "") -> "Gap":
        message = f"{subject}: {error.message}" if subject else error.message
        if isinstance(error, UnknownValueError):
            return cls(Cause.VALUE_OUTSIDE_GIT, message, error.origin, _UNKNOWN_VALUE_FIX)
        if isinstance(error, SubmoduleError):
            return cls(Cause.SUBMODULE, message, error.origin, f"run `git submodule update --init`, or {EXCLUDE_FIX}")
        cause = Cause.PAST_A_LIMIT if isinstance(error, LimitError) else Cause.BROKEN_INPUT
        if not isinstance(error, LostInputError):
            return cls(cause, message, error.origin, broken=True)
        gap = cls(Cause.LOST_INPUT, message, error.origin, everywhere=True, lost=True, notable=True)
        if isinstance(error, LimitError):
            return gap._replace(cause=cause, fix=f"split it, or {EXCLUDE_FIX}", broken=True)
        return gap._replace(fix=f"check it out and make it readable, or {EXCLUDE_FIX}")

    def within(self, *namespaces: str) -> "Gap":
        return self._replace(namespaces=frozenset(namespaces))

    def moved(self, old: str, new: str) -> "Gap":
        """This gap, with what may land in one namespace landing in another."""
        if old == new or old not in (self.namespaces or self.quota_namespaces or ()):
            return self
        named = (self.namespaces, self.quota_namespaces)
        namespaces, quotas = (names and frozenset(new if name == old else name for name in names) for names in named)
        return self._replace(namespaces=namespaces, quota_namespaces=quotas)

    @property
    def unread_quotas(self) -> frozenset[str]:
        """The namespaces that are known to have a quota in the unread part."""
        if not self.holds_quota:
            return frozenset()
        if self.namespaces is None:
            return self.quota_namespaces or frozenset({""})
        return self.namespaces if self.quota_namespaces is None else self.namespaces & self.quota_namespaces

    @property
    def next_step(self) -> str:
        """Its fix, or what to do where it has none."""
        return self.fix or ("repair the line shown" if self.broken else OUT_OF_SIGHT_FIX)

    def reaches(self, namespace: str) -> bool:
        return self.namespaces is None or namespace in self.namespaces


class OutOfReachError(Exception):
    """Nothing is broken, but one entry or source cannot be read or run. The rest goes on without it."""

    def __init__(self, gap: Gap) -> None:
        super().__init__(gap.message)
        self.gap = gap
