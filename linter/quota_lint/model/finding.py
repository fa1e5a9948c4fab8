"""What is wrong. Stages and policies raise Faults; `checks` weighs, suppresses and merges them into Findings."""

from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from quota_lint.model.budget import Budget
from quota_lint.model.objects import Object
from quota_lint.model.origin import Label, Origin, Place
from quota_lint.model.typos import closest


class Severity(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    @classmethod
    def named(cls, name: str) -> "Severity":
        return cls[name.upper()]

    def __str__(self) -> str:
        return self.name.lower()


class Correction(NamedTuple):
    """The one right spelling for a key or value, which keeps its author's meaning. It is never a new size."""

    old: str
    new: str

    @classmethod
    def of_typo(cls, word: str, choices: Iterable[str]) -> "Correction | None":
        """The correction to the choice that `word` is one typo from, if there is just one."""
        meant = {each for each in choices if closest(word, [each])}
        return cls(word, meant.pop()) if len(meant) == 1 else None


class Fault(NamedTuple):
    """One rule broken in one namespace of one cluster."""

    rule: str
    message: str  # what happens in the cluster, with the arithmetic: a sentence with no full stop
    origin: Origin
    fix: str = ""
    label: str = ""  # shown beneath the excerpt
    related: tuple[tuple[Origin, str], ...] = ()
    keys: tuple[str, ...] = ()
    owner: Object | None = None  # whose annotations can suppress it
    topic: str = ""  # tells it from the owner's other faults of this rule, wherever their lines move
    weight: Fraction = Fraction(0)  # how bad; of faults that merge, the worst speaks for all
    at_most: Severity = Severity.ERROR
    unread_input_may_fix: bool = False  # something unread in the namespace could put it right
    needs_quota: bool = False  # worth saying only in a namespace with a quota
    leaves_gap: bool = False  # the namespace's totals are incomplete because of it
    unparsed: bool = False  # it points into text that was not understood
    group: str = ""  # faults of one group are reported as one finding, wherever they are
    lead: str = ""  # the start of the message; an owner's faults with one lead, in one file, are one finding
    correction: Correction | None = None  # what `--fix` makes of a word at `origin`
    budget: Budget | None = None  # the one that is too small
    cluster: str = ""
    namespace: str = ""

    @property
    def address(self) -> tuple[str, str]:
        return self.cluster, self.namespace

    @property
    def subject(self) -> tuple[str, str]:
        """What it is about, in words that outlast a change of lines."""
        return str(self.owner or self.origin.path), self.topic


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    place: Place
    fix: str
    label: str
    related: tuple[Label, ...]
    keys: tuple[str, ...]
    clusters: tuple[str, ...]
    namespaces: tuple[str, ...]
    faults: tuple[Fault, ...]  # those merged into it, the worst first

    @property
    def full_message(self) -> str:
        return f"{self.message}. Fix: {self.fix}." if self.fix else f"{self.message}."
