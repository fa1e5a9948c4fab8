"""A summary for a pull request, or for a job's page on GitHub."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from quota_lint.report import changes, summary
from quota_lint.report.alerts import shortened
from quota_lint.report.escaping import markdown
from quota_lint.report.report import Report

# GitHub drops a step's whole summary at 1 MiB. The delta and the findings get this much each.
_SECTION_BYTES = 450_000
_CAVEATS = 20
_VALUE = 2000


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("quota_lint.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, _Rendered) else markdown(shortened(str(value), _VALUE)),
    )
    environment.globals.update(changes=changes, summary=summary)
    finding, delta, page = (environment.get_template(f"{name}.md.j2") for name in ("finding", "delta", "summary"))
    deltas = report.comparison.deltas if report.comparison else []
    return page.render(
        report=report,
        findings=_fitting(finding.render(finding=each) for each in report.outcome.findings),
        deltas=_fitting(delta.render(delta=each) for each in deltas),
        caveats=summary.caveats(report)[:_CAVEATS],
    )


class _Rendered(str):
    """Markdown, where any other value in a template is text to be escaped."""


def _fitting(blocks: Iterable[str]) -> list[_Rendered]:
    kept, size = [], 0
    for block in blocks:
        if (size := size + len(block.encode()) + 2) > _SECTION_BYTES:
            break
        kept.append(_Rendered(block.rstrip("\n")))
    return kept
