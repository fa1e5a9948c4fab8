"""Holds a run's faults against the baseline: which are accepted, which are new or worse, and which entries can go."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from quota_lint.checks.merging import Judged, merge
from quota_lint.checks.reach import Reach
from quota_lint.checks.worsening import CEILING, STEADY, ShortKey, deepened, is_worse, shortages
from quota_lint.config.baseline import Baseline, BaselineEntry, FaultKey
from quota_lint.config.project import Project
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Finding, Severity
from quota_lint.model.quantity import Quantity, show_quantity
from quota_lint.source.reader import is_piped
from quota_lint.source.tree import is_inside, is_within

_ANY_ROLLOUT = "any rollout"


class Standing(NamedTuple):
    """How a run compares with its baseline."""

    accepted: int  # findings
    gone: list[BaselineEntry]  # those whose fault is no more
    eased: list[BaselineEntry]  # those whose fault is milder than they allow
    unjudged: list[BaselineEntry]  # those about what this run did not read
    remaining: list[BaselineEntry]  # the others, each cut down to today's fault


class _Current(NamedTuple):
    entry: BaselineEntry  # the one that would accept it
    faults: list[Judged]


def entries_for(judged: Iterable[Judged]) -> list[BaselineEntry]:
    return [each.entry for each in _by_entry(judged)]


def new_or_worse(judged: Iterable[Judged], entries: Iterable[BaselineEntry]) -> list[Judged]:
    pairs, unmatched, _ = _paired(_by_entry(judged), entries, _about)
    return _fresh(pairs, unmatched)


def lost_input(judged: Iterable[Judged], analysis: Analysis) -> list[Judged]:
    """The faults for what this machine hides. Anything may lie behind them, so none is ever accepted."""
    lost = {(each.gap.message, each.gap.origin) for each in Reach(analysis).placed if each.gap.lost}
    return [each for each in judged if each.fault.unparsed and (each.fault.topic, each.fault.origin) in lost]


def hold_against(
    baseline: Baseline, judged: list[Judged], project: Project, analysis: Analysis
) -> tuple[list[Finding], Standing]:
    """The findings that are new or worse than the baseline allows, and what became of its entries."""
    lost = {id(each): each for each in lost_input(judged, analysis)}
    current = _by_entry(each for each in judged if id(each) not in lost)
    pairs, unmatched, left = _paired(current, baseline.entries, _about)
    is_whole = not lost and all(_is_linted(path, project.paths) for path in baseline.paths)
    if is_whole and left:
        moved, unmatched, left = _paired_across_renames(unmatched, left, baseline, project, analysis)
        pairs += moved
    findings = merge([*_fresh(pairs, unmatched), *lost.values()])
    accepted = merge(each for now, entry in pairs for each in now.faults if not _worsened(each, entry))
    # What can no longer be read has not gone.
    unread = {each.fault.cluster for now in unmatched for each in now.faults if _is_broken(each)}
    gone: list[BaselineEntry] = []
    unjudged: list[BaselineEntry] = []
    for entry in left:
        (gone if is_whole and unread.isdisjoint(("", entry.subject.cluster)) else unjudged).append(entry)
    remaining = [
        _milder(now.entry, entry) if is_whole and entry.subject.cluster not in unread else entry for now, entry in pairs
    ]
    eased = [old for (_, old), new in zip(pairs, remaining, strict=True) if _extent(old) != _extent(new)]
    return findings, Standing(len(accepted), gone, eased, unjudged, remaining)


def _is_broken(judged: Judged) -> bool:
    return judged.fault.unparsed and judged.severity > Severity.NOTE


def _is_linted(path: str, paths: Sequence[str]) -> bool:
    return path in paths or (is_inside(path) and not is_piped(path) and any(is_within(path, each) for each in paths))


def _by_entry(judged: Iterable[Judged]) -> list[_Current]:
    """Groups faults by the entry that accepts them. All those of one budget share an entry, under the gravest."""
    groups: dict[Budget | int, list[Judged]] = {}
    for each in sorted(judged, key=lambda each: (-each.severity, each.fault.rule)):
        groups.setdefault(each.fault.budget or id(each), []).append(each)
    return [_Current(_entry(faults[0]), faults) for faults in groups.values()]


def _entry(judged: Judged) -> BaselineEntry:
    fault = judged.fault
    if short := _short(fault.budget):
        about, keys = (fault.topic, "", ""), []
    else:
        about = (str(fault.owner), "", fault.topic) if fault.owner else ("", fault.origin.path, fault.topic)
        keys = sorted(set(fault.keys))
    fields = (fault.cluster, fault.namespace, fault.rule, *about)
    subject = FaultKey(*(each if each.isprintable() else ascii(each) for each in fields))
    return BaselineEntry(subject, judged.severity, keys, short)


def _short(budget: Budget | None) -> dict[str, dict[str, Quantity]]:
    """A budget's shortages by key and level. If the steady state is short, one amount stands for every rollout."""
    found = shortages(budget)
    short: dict[str, dict[str, Quantity]] = {}
    for (key, level), amount in found.items():
        name = _ANY_ROLLOUT if level not in (STEADY, CEILING) and (key, STEADY) in found else level
        levels = short.setdefault(key, {})
        levels[name] = max(amount, levels.get(name, 0))
    return short


def _allowance(entry: BaselineEntry, key: str, level: str) -> Quantity:
    levels = entry.short.get(key, {})
    return levels.get(level, 0 if level in (STEADY, CEILING) else levels.get(_ANY_ROLLOUT, 0))


def _about(entry: BaselineEntry) -> FaultKey:
    return entry.subject._replace(rule="") if entry.short else entry.subject


def _extent(entry: BaselineEntry) -> object:
    return entry.severity, set(entry.keys), entry.short


_Pairs = list[tuple[_Current, BaselineEntry]]


def _paired(
    current: Iterable[_Current], entries: Iterable[BaselineEntry], about: Callable[[BaselineEntry], Hashable]
) -> tuple[_Pairs, list[_Current], list[BaselineEntry]]:
    """Pairs faults with entries one to one, exact matches first. Also returns the faults and entries left over."""
    pairs: _Pairs = []
    unmatched, left = list(current), list(entries)
    for likeness in (lambda entry: (about(entry), entry.severity, *sorted(entry.keys)), about):
        waiting: dict[Hashable, list[BaselineEntry]] = {}
        for entry in left:
            waiting.setdefault(likeness(entry), []).append(entry)
        candidates, unmatched = unmatched, []
        for now in candidates:
            if alike := waiting.get(likeness(now.entry)):
                pairs.append((now, alike.pop()))
            else:
                unmatched.append(now)
        left = [entry for alike in waiting.values() for entry in alike]
    return pairs, unmatched, left


def _paired_across_renames(
    current: list[_Current], entries: list[BaselineEntry], baseline: Baseline, project: Project, analysis: Analysis
) -> tuple[_Pairs, list[_Current], list[BaselineEntry]]:
    """Pairs what is left without regard to a cluster or file that is on only one side, as it may have been renamed."""
    clusters = {cluster.name for cluster in analysis.fleet.clusters} & {
        each.subject.cluster for each in baseline.entries
    }
    paths = {each.subject.path for each in baseline.entries} & project.reader.texts.keys()

    def about(entry: BaselineEntry) -> FaultKey:
        cluster, path = entry.subject.cluster, entry.subject.path
        return _about(entry)._replace(cluster=cluster * (cluster in clusters), path=path * (path in paths))

    return _paired(current, entries, about)


def _fresh(pairs: _Pairs, unmatched: list[_Current]) -> list[Judged]:
    worse = (_worsened(each, entry) for now, entry in pairs for each in now.faults)
    return [*filter(None, worse), *(each for now in unmatched for each in now.faults)]


def _worsened(judged: Judged, entry: BaselineEntry) -> Judged | None:
    """The fault, with what the baseline allows, if it is worse than that."""
    fault = judged.fault
    if not entry.short:
        return judged if is_worse(judged, entry.severity, entry.keys) else None
    today = shortages(fault.budget)
    allowed: dict[ShortKey, Quantity] = {each: _allowance(entry, *each) for each in today}
    if not (grown := deepened(fault, allowed)):
        return judged if judged.severity > entry.severity else None
    key = grown[0].key
    now, before = (show_quantity(amounts[grown[0]], key) for amounts in (today, allowed))
    message = f"{fault.message}; {key} is short by {now}, and the baseline accepts {before}"
    return judged._replace(fault=fault._replace(message=message))


def _milder(now: BaselineEntry, old: BaselineEntry) -> BaselineEntry:
    """The entry that accepts only what both `now` and `old` accept."""
    short: dict[str, dict[str, Quantity]] = {}
    for key, levels in now.short.items():
        # One amount for all rollouts may have to be held against an amount for each.
        named = dict.fromkeys(old.short.get(key, ()), levels[_ANY_ROLLOUT]) if _ANY_ROLLOUT in levels else {}
        for level, amount in {**named, **levels}.items():
            if least := min(amount, _allowance(old, key, level)):
                short.setdefault(key, {})[level] = least
    if old.short and not short:
        return old
    subject = now.subject._replace(rule=old.subject.rule) if now.severity > old.severity else now.subject
    return BaselineEntry(subject, min(now.severity, old.severity), [key for key in now.keys if key in old.keys], short)
