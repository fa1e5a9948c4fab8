"""What `size --write` changed, and what it left alone."""

from collections.abc import Sequence

from quota_lint.model.prose import counted
from quota_lint.quotas.proposals.raises import Raise
from quota_lint.quotas.proposals.sharing import is_rendered, line_of
from quota_lint.report.colour import Painter, Style
from quota_lint.report.escaping import markdown, printable
from quota_lint.report.json import dumps
from quota_lint.report.size.sizes import Sizes, located
from quota_lint.report.size.wrapping import wrapped


def outcomes(raises: Sequence[Raise], sizes: Sizes) -> list[str]:
    paint, lines = Painter(sizes.colour), []
    for each in raises:
        outcome = paint(_outcome(each), Style.YELLOW if each.declined else Style.GREEN)
        lines += [f"{outcome}: {printable(_change(each))}", f"  --> {printable(_address(each, sizes))}"]
        lines += [line for label, text in _remarks(each, sizes) for line in wrapped(text, f"  = {label}: ", "    ... ")]
    return lines


def as_text(raises: Sequence[Raise], sizes: Sizes) -> str:
    lines = outcomes(raises, sizes)
    return "\n".join([*lines, *[""] * bool(lines), printable(_summary(raises, sizes))]) + "\n"


def as_markdown(raises: Sequence[Raise], sizes: Sizes) -> str:
    lines = []
    for each in raises:
        lines.append(f"- **{_outcome(each).capitalize()}** {markdown(f'{_change(each)}, at {_address(each, sizes)}')}")
        lines += [f"  - {label.capitalize()}: {markdown(text)}" for label, text in _remarks(each, sizes)]
    return "\n".join([*lines, *[""] * bool(lines), markdown(_summary(raises, sizes))]) + "\n"


def as_json(raises: Sequence[Raise], sizes: Sizes) -> str:
    changes = [
        {
            "path": sizes.project.shown(each.place.path),
            "line": each.place.line,
            "key": each.key,
            "from": each.old,
            "to": each.new,
            "clusters": list(dict.fromkeys(budget.cluster for budget in each.budgets)),
            "namespaces": list(dict.fromkeys(budget.namespace for budget in each.budgets)),
            "declined": each.declined or None,
            "comments": [edit.place.line for edit in each.comments],
            "patch": each.is_patch,
        }
        for each in raises
    ]
    return dumps({"changes": changes, "unread": sizes.unread or None})


def _outcome(change: Raise) -> str:
    return "declined" if change.declined else "raised"


def _change(change: Raise) -> str:
    return f"{change.key} from {change.old} to {change.new}, for {located(change.budgets)}"


def _address(change: Raise, sizes: Sizes) -> str:
    place = change.place
    return f"{sizes.project.shown(place.path)}:{place.line}"


def _remarks(change: Raise, sizes: Sizes) -> list[tuple[str, str]]:
    remarks = [("why", change.declined)] if change.declined else []
    origin = change.needs[0].origin
    if change.is_patch:
        line = line_of(origin)
        remarks.append(("how", f"by a new patch, and {sizes.project.shown(line.path)}:{line.line} stays as it is"))
    if comments := len(change.comments):
        remarks.append(("also", f"brought {counted(comments, 'comment')} from `size --emit` up to date"))
    if (via := origin.written.via) and not is_rendered(origin):
        remarks.append(("see", f"{sizes.project.shown(via.place.path)}:{via.place.line}: {via.message}"))
    if any(sizes.gaps[budget] for budget in change.budgets):
        remarks.append(("partial", "not all that it covers is known, so it may need more; see `quota-lint size`"))
    return remarks


def _summary(raises: Sequence[Raise], sizes: Sizes) -> str:
    done = [each.place.path for each in raises if not each.declined]
    raised = f"Raised {counted(len(done), 'cap')} in {counted(len(set(done)), 'file')}" if done else "Changed nothing"
    declined = f"; declined {len(raises) - len(done):,}" if len(raises) > len(done) else ""
    return f"{raised}{declined if raises else ': no cap is short'}. {sizes.unread}".rstrip()
