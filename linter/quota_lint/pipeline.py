"""The stages, in order."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from quota_lint.checks.declarative.rules import compile_rules
from quota_lint.checks.engine import run_policies, unjudged
from quota_lint.config.baseline import load_baseline
from quota_lint.config.definitions import load_definitions
from quota_lint.config.policies import Policy, load_policies
from quota_lint.config.project import Project
from quota_lint.deploy.reuse import RenderCache
from quota_lint.deploy.stage import resolve_fleet
from quota_lint.model.analysis import Analysis
from quota_lint.model.cluster import Fleet
from quota_lint.model.errors import InputError
from quota_lint.model.graph import Graph
from quota_lint.quotas.stage import assess
from quota_lint.render.store import Store
from quota_lint.report.progress import stage
from quota_lint.report.report import Report
from quota_lint.workloads.stage import read_workloads
from quota_lint.workloads.what_if import rescale

if TYPE_CHECKING:
    from quota_lint.config.revision import Revision


def analyse(project: Project, cache: RenderCache | None = None, counts: Mapping[str, int] | None = None) -> Analysis:
    """Runs the stages up to `checks`. `counts` take the place of those that the named workloads have."""
    config = project.config
    definitions = load_definitions(project.reader, config)

    def assessed(fleet: Fleet, graph: Graph) -> Analysis:
        with stage("reading workloads"):
            clusters = read_workloads(fleet, config, definitions, graph)
        if counts:
            rescale((namespace for cluster in clusters for namespace in cluster.namespaces.values()), counts)
        with stage("adding up quotas"):
            return assess(fleet, clusters, config, graph)

    if not config.externals:
        with stage("rendering what is deployed"):
            fleet = resolve_fleet(project, definitions, graph := Graph(), Store(), cache)
        return assessed(fleet, graph)

    from quota_lint.external.narrowing import narrowed
    from quota_lint.external.stage import resolve_with_externals

    with stage("rendering what is deployed, and reading its context"):
        joined = resolve_with_externals(project, definitions, Store(), cache)
    analysis = assessed(joined.fleet, joined.graph)
    with stage("adding what is in the cluster"):
        return narrowed(analysis, joined, config, definitions)


def survey(project: Project) -> Report:
    """A report with the coverage, and with no rule run."""
    analysis = analyse(project)
    return Report(project, analysis, unjudged(analysis, project.config))


def lint(project: Project, cache: RenderCache | None = None) -> Report:
    """Runs all the stages. Raises InputError for a mistake in the config, a policy or the baseline."""
    return lint_with(project, load_policies(project.reader, project.config), cache)


def lint_since(project: Project, revision: Revision) -> Report:
    """Like `lint`, but reports only what is new or worse than in the earlier revision."""
    from quota_lint.checks.since.comparison import compare
    from quota_lint.checks.since.run import Run

    cache = RenderCache()
    report = lint(project, cache)
    with stage("the earlier version"):
        earlier = _lint_revision(revision, report.outcome.policies, cache)
    runs = (Run(each.project, each.analysis, each.outcome) for each in (earlier, report))
    with stage("comparing the versions"):
        findings, comparison = compare(revision, *runs)
    return report._replace(outcome=report.outcome._replace(findings=findings), comparison=comparison)


def with_fixes(report: Report) -> Report:
    """The report, with the edits for its findings."""
    from quota_lint.checks.fixing import plan_fixes
    from quota_lint.checks.since.run import Run

    cache = RenderCache()

    def run(project: Project) -> Run:
        return Run(*lint_with(project, report.outcome.policies, cache)[:3])

    with stage("trying the fixes"):
        return report._replace(fixes=plan_fixes(Run(*report[:3]), run))


def _lint_revision(revision: Revision, policies: Mapping[str, Policy], cache: RenderCache) -> Report:
    """Lints a revision by its own settings, since a change to them can overfill a quota too; else by today's."""
    if revision.config:
        with suppress(InputError):
            return lint(revision.project._replace(config=revision.config), cache)
    project = revision.project
    try:
        load_baseline(project)
    except InputError:  # the change may be its repair
        project = project._replace(config=project.config._replace(reads_baseline=False))
    return lint_with(project, policies, cache)


def lint_with(project: Project, policies: Mapping[str, Policy], cache: RenderCache | None = None) -> Report:
    rules = compile_rules(policies, project.config)  # first, so that a mistake in one is told at once
    baseline = load_baseline(project) if project.config.reads_baseline else None
    analysis = analyse(project, cache)
    with stage("running the rules"):
        outcome = run_policies(analysis, policies, rules, project)
    if not baseline:
        return Report(project, analysis, outcome)

    from quota_lint.checks.baseline import hold_against

    findings, standing = hold_against(baseline, outcome.judged, project, analysis)
    return Report(project, analysis, outcome._replace(findings=findings), standing=standing)
