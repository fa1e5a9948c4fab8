"""Budgets for a pull request or a step summary."""

from collections.abc import Iterable, Iterator, Sequence

from quota_lint.model.budget import Budget
from quota_lint.report.escaping import markdown
from quota_lint.report.externals import external_lines
from quota_lint.report.size import fit
from quota_lint.report.size.capacity import capacity_lines
from quota_lint.report.size.receipts import receipts
from quota_lint.report.size.sizes import Sizes, located


def render(sizes: Sizes) -> str:
    overview, detailed, hint = fit.arranged(sizes)
    blocks = ["## Quota sizes", f"{fit.summary(sizes)} {markdown(sizes.unread)}".rstrip()]
    blocks += [markdown(sizes.assumption)] if sizes.assumption else []
    blocks += map(markdown, (*external_lines(sizes.analysis.externals, sizes.project), *capacity_lines(sizes)))
    if overview:
        rows = (_overview(alike, sizes) for alike in overview)
        blocks += [_table(["Where", "Quota", "Verdict", "Binding key, or use at full scale"], ["Full"], rows), hint]
    blocks += [block for alike in detailed for block in _budget(alike, sizes)]
    return "\n\n".join(blocks) + "\n"


def _overview(alike: Sequence[Budget], sizes: Sizes) -> list[str]:
    budget = alike[0]
    key = fit.binding_key(budget)
    words = [located(alike, briefly=True), budget.title, fit.label(budget, sizes), fit.gist(budget)]
    return [*words, fit.percent(budget, key) if key else ""]


def _budget(alike: Sequence[Budget], sizes: Sizes) -> Iterator[str]:
    budget = alike[0]
    yield f"### {fit.label(budget, sizes).capitalize()}: {markdown(fit.title(alike))}"
    if budget.totals:
        rows = (
            [
                key,
                *fit.levels(budget, key),
                fit.percent(budget, key) if key in budget.caps else fit.uncapped(budget, key),
            ]
            for key in budget.totals
        )
        yield _table(["Key"], [*(level.capitalize() for level in fit.LEVELS), "Full"], rows)
    if remarks := [f"- **{label.capitalize()}:** {markdown(text)}" for label, text in fit.remarks(budget, sizes)]:
        yield "\n".join(remarks)
    keys, lines, defaults = receipts(budget)
    if lines:
        rows = (
            [line.units, line.label if line.units else f"+ {line.label}", *(line.amounts.get(key, "") for key in keys)]
            for line in lines
        )
        yield "<details><summary>Who is counted, and what each one takes</summary>"
        yield _table(["Count", "Consumer"], keys, rows)
        yield from [markdown(f"* from {defaults}")] if defaults else []
        yield "</details>"


def _table(words: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    heading, *body = (f"| {' | '.join(map(markdown, row))} |" for row in ([*words, *figures], *rows))
    return "\n".join([heading, f"|{'---|' * len(words)}{'--:|' * len(figures)}", *body])
