"""Lints one example, and compares its findings with the lines that it marks."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from quota_lint.config.loading import read_config
from quota_lint.config.policies import Example, Policy, built_in_policies, check_rule_names
from quota_lint.config.project import Project
from quota_lint.model.finding import Finding
from quota_lint.model.origin import Label, Origin, Place
from quota_lint.model.regex import regex
from quota_lint.pipeline import lint_with
from quota_lint.report.report import Report
from quota_lint.source.memory import MemoryTree
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect

UNREADABLE = "unreadable-input"

_FILE = "example.yaml"
_MARK = regex(r"\s# here\s*$")


class ExampleResult(NamedTuple):
    title: str
    problems: list[Label]  # none if the example does as it says
    findings: list[Finding]


def title_of(example: Example) -> str:
    return f"{'fails' if example.fails else 'passes'}: {example.title}"


def missing_examples(examples: Iterable[Example], origin: Origin) -> Iterator[ExampleResult]:
    shown = {each.fails for each in examples}
    for fails, word in ((False, "passes"), (True, "fails")):
        if fails not in shown:
            yield ExampleResult(f"no example {word}", [Label(origin.place, f"add an example with `{word}`")], [])


def lint_example(example: Example, project: Project, policies: Mapping[str, Policy], more: str = "") -> Report:
    """Lints an example and `more` manifests, with `policies` on. Of `project`, only the definitions are used."""
    tree, folders = project.reader.tree, project.config.workload_paths
    definitions = [path for folder in folders for path in tree.walk(folder) if tree.is_file(path)]
    files = {path: tree.read(path) for path in definitions} | {_FILE: (example.manifests + more).encode()}
    reader = Reader(MemoryTree((path.split("/"), data) for path, data in files.items()))
    config, known = read_config(reader, example.config, "."), {**built_in_policies(), **policies}
    check_rule_names(config, known)
    rules = config.rules.fork()
    for name in policies:
        rules.put(name, "on", example.origin)
    config = config._replace(rules=rules, workload_paths=folders)
    return lint_with(Project(project.root, [_FILE], reader, config), known)


def unread(example: Example, report: Report) -> list[Label]:
    """What was not understood in an example, which would let it pass for the wrong reason."""
    broken = [Label(each.place, each.message) for each in report.outcome.findings if each.rule == UNREADABLE]
    if not broken:
        manifest = report.project.reader.manifest(_FILE, Dialect.KUBECTL)
        broken = [Label(each.origin.place, each.message) for each in manifest.strays]
        if not manifest.objects:
            broken.append(Label(example.origin.place, "this example holds no object"))
    return [Label(as_written(example, place), message) for place, message in broken]


def surprises(example: Example, findings: list[Finding], unwanted: Iterable[Finding] = ()) -> list[Label]:
    """Where `findings` differ from what the example says. Those in `unwanted` are wrong on any line."""
    marked = [Place(_FILE, at) for at, line in enumerate(example.manifests.split("\n"), 1) if _MARK.search(line)]
    found, wrong = [Place(_FILE, each.place.line) for each in findings], list(unwanted)
    problems = [
        Label(as_written(example, finding.place), f"unexpected finding: {finding.message}")
        for finding, line in zip(findings, found, strict=True)
        if finding in wrong or not example.fails or (marked and line not in marked)
    ]
    problems += [Label(as_written(example, each), "expected a finding here") for each in marked if each not in found]
    if example.fails and not findings and not marked:
        problems.append(Label(example.origin.place, "expected a finding, but there is none"))
    return problems


def as_written(example: Example, place: Place) -> Place:
    """A place in the example, as a place in the file that holds the example."""
    if place.path != _FILE:
        return place
    written = example.origin.written
    if not written.block or place.line > example.manifests.count("\n") + 1:
        return written.place
    return written.block._replace(line=written.block.line + place.line - 1)
