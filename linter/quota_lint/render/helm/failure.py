"""Says why Helm refused a release.

Helm's messages quote values freely, so none is passed on. What is shown is a phrase of Go's or Helm's own, matched
here, or words that stand in the chart's templates.
"""

from collections.abc import Iterator
from textwrap import shorten

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.render.helm.chart import Chart
from quota_lint.render.helm.outline import STRING
from quota_lint.render.helm.output import Installation
from quota_lint.render.helm.process import JobResult

_VALUES_FIX = "give the value under `charts` in .quota-lint.yaml"
_SEE_HELM = "run `helm template` to see the whole message"

POSITION = regex(r"""([^\s"():]+/templates/[^\s"():]+):(\d+)""")
_REFUSAL = regex(r"Error: execution error at \([^)]*\): ")
_FORMAT_VERB = regex(r"%[-+#\d.]*[a-zA-Z]|\\n")
_EXPRESSION = regex(r" at <(.*?)>:\s")
_ABSENT = regex(r"nil pointer|untyped nil|invalid value; expected|got interface \{\}|on zero Value")
_BAD_METADATA = regex(r"Error: (?:validation: (?:chart\.metadata\.(\w+))?|cannot load Chart\.yaml)")
_BAD_OUTPUT = regex(r"Error: YAML parse error on (\S+): ")
_YAML_LINE = regex(r"yaml: line (\d+): ([a-z ]+(?:'[-:,\]}]'[a-z ]*)*)")
_NAMED = regex(r'(?:function|no template|undefined variable) "([^"]+)"(?: not defined)?')
_PHRASE = regex(
    r"library charts are not installable|unexpected EOF|unclosed action"
    r"|unterminated [a-z ]{1,20}(?:string|constant)|unexpected \{\{(?:end|else)\}\}|wrong number of args"
    r"|wrong type for value|incompatible types for comparison|range can't iterate|can't evaluate field"
    r"|nested reference|invalid release name|type mismatch"
)
_SHORTEST, _LONGEST = 8, 160


def lacks_a_value(error: str) -> bool:
    return bool(_REFUSAL.search(error) or _ABSENT.search(error))


def is_a_syntax_error(error: str) -> bool:
    """Whether a template fails whatever its values are."""
    return "Error: parse error" in error


def explain(outcome: JobResult, installation: Installation) -> Gap:
    chart, error = installation.chart, outcome.error[max(outcome.error.find("Error: "), 0) :]
    subject = str(chart)
    if outcome.helm_is_broken:
        message = f"{subject} was not rendered, because {outcome.obstacle}"
        fix = "put a working `helm` first on PATH"
        return Gap(Cause.HELM_DOES_NOT_RUN, message, installation.origin, fix, lost=True)
    if outcome.obstacle:
        return Gap(Cause.CHART_NOT_RENDERED, f"{subject}: {outcome.obstacle}", installation.origin)
    if error.startswith("Error: chart requires kubeVersion"):
        message = f"{subject} needs Kubernetes {chart.metadata.get('kubeVersion')}"
        return Gap(Cause.CHART_FOR_OTHER_VERSION, message, installation.origin, "set `kubernetes-version`")
    if found := _BAD_OUTPUT.match(error):
        return _broken(chart, *_bad_output(found[1], error, outcome.output, installation))
    if found := _BAD_METADATA.match(error):
        origin = installation.origin if chart.is_stored else chart.metadata.origin(found[1])
        reason = f"`{found[1]}` in Chart.yaml is missing or not valid" if found[1] else "Chart.yaml is not valid"
        return _broken(chart, reason, origin)
    origin = position(error, installation)
    if found := _REFUSAL.match(error):
        message = f"{subject}: {_refusal(error[found.end() :], chart)}"
        return Gap(Cause.CHART_VALUE_MISSING, message, origin, _VALUES_FIX)
    if _ABSENT.search(error):
        expression = ["", *_EXPRESSION.findall(error)][-1]
        words = f"`{expression}`" if _is_spelled(expression, chart) else "a template"
        return Gap(Cause.CHART_VALUE_MISSING, f"{subject}: {words} needs a value that is not set", origin, _VALUES_FIX)
    try:
        for member in chart.family():
            member.settings("values.yaml")
    except InputError as unreadable:
        return Gap.of(unreadable, subject)
    return _broken(chart, _reason(error, chart), origin)


def _broken(chart: Chart, reason: str, origin: Origin) -> Gap:
    """The gap of a chart that fails. A fetched one is not this repository's fault, and may want a live cluster."""
    cause = Cause.CHART_NOT_RENDERED if chart.is_stored else Cause.BROKEN_INPUT
    return Gap(cause, f"{chart}: {reason}", origin, _SEE_HELM, broken=not chart.is_stored)


def position(error: str, installation: Installation) -> Origin:
    """The innermost template line that Helm names and the repository holds."""
    origins = (installation.template_line(source, int(line)) for source, line in reversed(POSITION.findall(error)))
    return next((origin for origin in origins if origin is not installation.origin), installation.origin)


def _reason(error: str, chart: Chart) -> str:
    if (found := _NAMED.search(error)) and "calling tpl" not in error and _is_spelled(found[1], chart):
        return f"`{found[1]}` is not defined"
    return f"helm refuses it: {found[0]}" if (found := _PHRASE.search(error)) else "helm refuses it"


def _texts(chart: Chart) -> Iterator[str]:
    return (member.text(name) for member in chart.family() for name in member.templates())


def _is_spelled(code: str, chart: Chart) -> bool:
    """Whether code stands in the chart's own templates, and was not taken from a value by `tpl`."""
    return 0 < len(code) <= _LONGEST and any(code in text for text in _texts(chart))


def _refusal(message: str, chart: Chart) -> str:
    """The string in the templates that a message of `fail` or `required` was made from, before any value went in."""
    strings = {found[1:-1].replace('\\"', '"') for text in _texts(chart) for found in STRING.findall(text)}
    sources = []
    for string in strings:
        first, *others = _FORMAT_VERB.split(string)
        if message.startswith(first) and all(part in message for part in others) and " " in string.strip():
            sources.append((len(first) + sum(map(len, others)), string))
    matched, string = max(sources, default=(0, ""))
    if matched < _SHORTEST:
        return "a template refuses its values"
    return shorten(_FORMAT_VERB.sub("...", string.replace("\\n", " ")), _LONGEST).removesuffix(".")


def _bad_output(source: str, error: str, output: str, installation: Installation) -> tuple[str, Origin]:
    found = _YAML_LINE.search(error)
    if not found:
        return "a template's output is not a valid manifest", installation.template_line(source)
    line = 1
    chart, name = installation.chart.template(source) or (None, "")
    for document in installation.documents(output):
        try:
            if document.source == source:
                document.check_syntax()
        except InputError:
            rendered = document.text.removeprefix("---\n").removeprefix(f"# Source: {source}\n").strip()
            line = _aligned(rendered, int(found[1]), chart.text(name)) if chart else 1
            break
    return f"a template's output is not valid YAML: {found[2].strip()}", installation.template_line(source, line)


def _aligned(rendered: str, line: int, template: str) -> int:
    """The template's line for a rendered one. Broken YAML has no outline, so the texts are compared."""
    from difflib import SequenceMatcher

    def keys(text: str) -> list[str]:
        return [row.partition(":")[0] for row in text.split("\n")]

    rows = keys(template)
    for _, start, end, first, last in SequenceMatcher(None, keys(rendered)[:line], rows).get_opcodes():
        if start < line <= end:
            return min(first + line - start, max(last, first + 1), len(rows))
    return 1
