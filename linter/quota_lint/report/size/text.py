"""Budgets for a terminal of 100 columns. No line starts with the repository's own text, even after spaces."""

from collections.abc import Iterator, Sequence

from quota_lint.model.budget import Budget
from quota_lint.model.prose import listed
from quota_lint.model.quantity import Quantity, divide_up
from quota_lint.report.colour import Painter, Style
from quota_lint.report.escaping import printable
from quota_lint.report.externals import external_lines
from quota_lint.report.size import fit
from quota_lint.report.size.capacity import capacity_lines
from quota_lint.report.size.fit import Verdict
from quota_lint.report.size.receipts import ReceiptLine, receipts
from quota_lint.report.size.sizes import Sizes, located
from quota_lint.report.size.wrapping import WIDTH, wrapped

_BAR = 20
_FIGURE = 9
_REMARK = 26
_LONGEST_REMARK = 38  # the name gives way, so that no figure is cut
_COLUMNS = 5  # of a receipt
_LONGEST_HEADING = 26
_CONSUMERS_SHOWN = 12
_STEADY, _CEILING, _PEAK, _FREE, _CAP = "█▓░·│"
_LEGEND = f"{_STEADY} steady  {_CEILING} full scale  {_PEAK} peak  {_CAP} cap"
_STYLES = {
    Verdict.TOO_SMALL: Style.RED,
    Verdict.UNDER_LOAD: Style.YELLOW,
    Verdict.NO_ROLLOUT: Style.YELLOW,
    Verdict.FITS: Style.GREEN,
    Verdict.NO_CAPS: Style.CYAN,
    Verdict.UNKNOWN: Style.CYAN,
}


def render(sizes: Sizes) -> str:
    page = _Page(sizes)
    overview, detailed, hint = fit.arranged(sizes)
    lines = [*map(page.overview, overview), ""] if overview else []
    lines += [line for alike in detailed for line in (*page.budget(alike), "")]
    closing = [_LEGEND] if any(budget.caps for budget in sizes.budgets) else []
    closing += [hint] if hint else []
    notes = [sizes.assumption, sizes.unread, *external_lines(sizes.analysis.externals, sizes.project)]
    notes += capacity_lines(sizes)
    closing += [line for note in notes for line in wrapped(note, "", "  ... ")]
    return "\n".join([*lines, *(page.paint(line, Style.DIM) for line in closing), fit.summary(sizes)]) + "\n"


class _Page:
    def __init__(self, sizes: Sizes) -> None:
        self.paint = Painter(sizes.colour)
        self._sizes = sizes

    def overview(self, alike: Sequence[Budget]) -> str:
        budget = alike[0]
        key, partial = fit.binding_key(budget), "partial" * bool(self._sizes.gaps[budget])
        gauge = self._gauge(budget, key) if key else self._no_gauge("empty" if budget.caps else fit.uncapped(budget))
        rolling = "rollout" * (fit.verdict(budget) is Verdict.NO_ROLLOUT)
        remark = _cut(printable(", ".join(filter(None, (fit.gist(budget), rolling, partial)))), _LONGEST_REMARK)
        room = WIDTH - _BAR - 12 - max(_REMARK, len(remark))
        name = _cut(printable(located(alike, briefly=True)), room)
        return f"  {gauge}  {name:{room}} {self.paint(remark, Style.DIM)}".rstrip()

    def budget(self, alike: Sequence[Budget]) -> Iterator[str]:
        budget = alike[0]
        verdict, label = fit.verdict(budget), fit.label(budget, self._sizes)
        first, *others = wrapped(fit.title(alike), f"{label}: ", "  ... ")
        yield f"{self.paint(label, _STYLES[verdict])}:{self.paint(first[len(label) + 1 :], Style.BOLD)}"
        yield from (self.paint(line, Style.BOLD) for line in others)
        if places := [each.origin.place for each in alike if each.origin]:
            shown = (f"{self._sizes.project.shown(place.path)}:{place.line}" for place in places)
            yield f"  {self.paint('-->', Style.BLUE)} {printable(listed(shown, most=1))}"
        for section in (self._keys(budget), self._receipts(budget), self._remarks(budget)):
            if lines := list(section):
                yield from ("", *lines)

    def _keys(self, budget: Budget) -> Iterator[str]:
        room = WIDTH - _BAR - 11 - _FIGURE * len(fit.LEVELS)
        if budget.totals:
            for words in zip(*(level.rpartition(" ")[::2] for level in fit.LEVELS), strict=True):  # in two lines
                yield self.paint(_figures(words).rjust(WIDTH).rstrip(), Style.DIM)
        binding = fit.binding_key(budget)
        for key in budget.totals:
            gauge = self._gauge(budget, key) if key in budget.caps else self._no_gauge(fit.uncapped(budget, key))
            name, figures = printable(key), _figures(fit.levels(budget, key))
            shown = self.paint(name, Style.BOLD) if key == binding else name
            if len(name) > room:
                yield f"  {gauge}  {shown}"
                yield figures.rjust(WIDTH).rstrip()
            else:
                yield f"  {gauge}  {shown}{' ' * (room - len(name))}{figures}".rstrip()

    def _gauge(self, budget: Budget, key: str) -> str:
        """A key's bar. The cap is at the right end, unless the ceiling is past it."""
        total, cap = budget.totals[key], budget.caps[key].amount
        scale = max(cap, total.ceiling) or 1
        steady, ceiling, peak = (_cells(amount, scale) for amount in (total.steady, total.ceiling, total.peak))
        cells = (_STEADY * steady).ljust(ceiling, _CEILING).ljust(peak, _PEAK).ljust(_BAR, _FREE)
        edge = cap * _BAR // scale if cap < total.ceiling else _BAR
        used, style = cells[:edge].rstrip(_FREE), _STYLES[fit.key_verdict(budget, key)]
        within = self.paint(used, style) + self.paint(cells[len(used) : edge], Style.DIM)
        return f"{within}{_CAP}{self.paint(cells[edge:], Style.RED)} {fit.percent(budget, key):>5}"

    def _no_gauge(self, words: str) -> str:
        return self.paint(words.ljust(_BAR + 7), Style.DIM)

    def _receipts(self, budget: Budget) -> Iterator[str]:
        keys, lines, defaults = receipts(budget, None if self._sizes.in_full else _CONSUMERS_SHOWN)
        if not lines:
            return
        columns = [key for key in keys if "/" not in key and len(key) <= _LONGEST_HEADING][:_COLUMNS]
        headings = [_heading(key) for key in columns]
        widths = [max(_FIGURE, len(upper) + 2, len(lower) + 2) for upper, lower in headings]
        room, count_width = WIDTH - sum(widths), max(len(line.units) for line in lines)

        def row(label: str, cells: Sequence[str]) -> str:
            aligned = (f" {cell}" if cell.endswith("*") or not defaults else f" {cell} " for cell in cells)
            figures = "".join(cell.rjust(width) for cell, width in zip(aligned, widths, strict=True))
            return f"{_cut(label, room):{room}}{figures}".rstrip()

        if any(upper for upper, _ in headings):
            yield self.paint(row("", [upper for upper, _ in headings]), Style.DIM)
        yield self.paint(row("  counted, and what each one takes", [lower for _, lower in headings]), Style.DIM)
        for line in lines:
            label = (
                f"{line.units:>{count_width}}  {line.label}" if line.units else f"{'':{count_width}}  + {line.label}"
            )
            shown = row(printable(f"  {label}"), [line.amounts.get(key, "") for key in columns])
            yield shown if line.units else self.paint(shown, Style.DIM)
            yield from self._other_amounts(line, columns, count_width)
        yield from (self.paint(line, Style.DIM) for line in wrapped(defaults, "  * from ", "  * ... "))

    def _other_amounts(self, line: ReceiptLine, columns: Sequence[str], indent: int) -> Iterator[str]:
        others = ", ".join(f"{key} {amount}" for key, amount in line.amounts.items() if key not in columns)
        margin = " " * (indent + 4)
        for text in wrapped(others if line.units else "", f"{margin}with ", f"{margin}... "):
            yield self.paint(text, Style.DIM)

    def _remarks(self, budget: Budget) -> Iterator[str]:
        for label, sentence in fit.remarks(budget, self._sizes):
            first, *others = wrapped(sentence, f"  = {label}: ", "    ... ")
            yield f"  {self.paint('=', Style.BLUE)} {self.paint(label, Style.BOLD)}{first[len(label) + 4 :]}"
            yield from others


def _cells(amount: Quantity, scale: Quantity) -> int:
    """The cells of a bar. Anything at all takes one, and only the whole scale takes the last."""
    return _BAR if amount >= scale else min(divide_up(amount * _BAR, scale), _BAR - 1)


def _figures(cells: Sequence[str]) -> str:
    return "".join(f" {cell}".rjust(_FIGURE) for cell in cells)


def _heading(key: str) -> tuple[str, str]:
    """A key in two lines: `requests` above `cpu`."""
    upper, _, lower = key.rpartition(".")
    return printable(upper), printable(lower.removesuffix("-storage"))


def _cut(text: str, width: int) -> str:
    """Text with its middle cut out. Both ends are kept, since paths and names differ most there."""
    tail = width // 3
    return text if len(text) <= width else f"{text[: width - tail - 1]}…{text[-tail:]}"
