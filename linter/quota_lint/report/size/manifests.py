"""Proposed quotas as commented YAML. Whatever a name holds, it stays one string or part of one comment."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from quota_lint.model.budget import Budget
from quota_lint.model.regex import regex
from quota_lint.quotas.proposals.proposal import Commented, Proposal, ProposedObject, Terms
from quota_lint.quotas.proposals.systems import propose
from quota_lint.report.size.sizes import Sizes, located
from quota_lint.report.size.wrapping import wrapped
from quota_lint.source.scalars import Dialect, resolve

_PLAIN = regex(r"[A-Za-z0-9][\w./-]*", re.ASCII)
_ESCAPED = regex(r"""[^ -~]|["\\]|(?<=##)\[""")
_NOT_YAML = regex(r"[\ufeff\ufffe\uffff]")


class _Document(NamedTuple):
    title: str
    namespace: str
    lines: tuple[str, ...]
    applies: bool  # it is more than comments


def render(sizes: Sizes) -> str:
    alike: dict[_Document, list[Budget]] = {}
    for budget in sizes.budgets:
        terms = Terms(sizes.headroom, sizes.project.config.reservations, is_partial=bool(sizes.gaps[budget]))
        proposal = propose(budget, sizes.analysis, terms)
        lines = tuple(_lines(proposal, sizes.gaps[budget]))
        alike.setdefault(_Document(budget.title, budget.namespace, lines, bool(proposal.manifest)), []).append(budget)
    documents = [
        "\n".join([*_comment(_heading(budgets, sizes, replaced=document.applies)), *document.lines, ""])
        for document, budgets in alike.items()
    ]
    opening = sizes.unread if documents else f"Found nothing that a quota would count. {sizes.unread}"
    return "".join(f"{line}\n" for line in _comment(opening)) + "---\n".join(documents)


def _heading(budgets: Sequence[Budget], sizes: Sizes, *, replaced: bool) -> str:
    budget = budgets[0]
    replaces = f", in place of {budget.title}" if budget.owner and replaced else ""
    spare = f", with {float(sizes.headroom * 100):g}% headroom" if sizes.headroom else ""
    return f"For {located(budgets)}{replaces}{spare}."


def _lines(proposal: Proposal, gaps: Mapping[str, str]) -> Iterator[str]:
    for message in gaps.values():
        yield from _comment(f"These totals are partial, so the caps may be too low: {message}.")
    if proposal.manifest:
        yield from _block(proposal.manifest)
    for note in proposal.notes:
        yield from _comment(note)
    if proposal.optional:
        yield from ("#", *_comment(proposal.offer), "# ---")
        yield from (f"# {line}" for line in _block(proposal.optional))


def _block(manifest: ProposedObject) -> Iterator[str]:
    entries = {
        key: f"{_scalar(key)}: {_scalar(each.value)}" for key, each in manifest.items() if type(each) is Commented
    }
    width = min(max(map(len, entries.values()), default=0), 40)
    for key, value in manifest.items():
        if isinstance(value, Commented):
            yield f"{entries[key]:{width}}  # {value.note}"
        elif isinstance(value, Mapping | list):
            yield f"{_scalar(key)}:"
            yield from (f"  {line}" for line in (_items(value) if isinstance(value, list) else _block(value)))
        else:
            yield f"{_scalar(key)}: {_scalar(value)}"


def _items(items: list[Any]) -> Iterator[str]:
    for item in items:
        first, *others = _block(item) if isinstance(item, Mapping) else [_scalar(item)]
        yield from (f"- {first}", *(f"  {line}" for line in others))


def _scalar(value: str | int) -> str:
    if isinstance(value, int):
        return str(value)
    if _PLAIN.fullmatch(value) and all(resolve(value, dialect) == value for dialect in Dialect):
        return value
    return '"' + _ESCAPED.sub(lambda found: _escape(found[0]), value) + '"'


def _escape(character: str) -> str:
    return f"\\u{ord(character):04x}" if character <= "\uffff" else f"\\U{ord(character):08x}"


def _comment(text: str) -> list[str]:
    return wrapped(_NOT_YAML.sub(lambda found: _escape(found[0]), text), "# ", "#   ")
