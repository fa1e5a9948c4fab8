"""One page that holds everything that it needs. Its script draws it from data, so no name is ever read as markup."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import jinja2

import quota_lint
from quota_lint.report import changes, summary
from quota_lint.report.escaping import printable
from quota_lint.report.html.data import page_data
from quota_lint.report.report import Report

_SCRIPTS = ("elements.js", "budgets.js", "findings.js", "coverage.js", "graph.js", "views.js", "filters.js", "page.js")


def render(report: Report) -> str:
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_asset("page.html.j2")).render(
        version=quota_lint.__version__,
        tally=summary.tally(report),
        since=printable(changes.scope_line(report.comparison)) if report.comparison else "",
        data=page_data(report),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
    )


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
