"""Chooses the policies and definitions that `quota-lint test` runs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from quota_lint.checks.declarative.rules import compile_rules
from quota_lint.config.definitions import built_in_definitions, is_definition, own_definition, title_of
from quota_lint.config.folders import read_maps
from quota_lint.config.policies import Policy, built_in_policies, read_policies
from quota_lint.config.project import Project
from quota_lint.examples.definitions import try_definition
from quota_lint.examples.policies import try_policy
from quota_lint.examples.trials import ExampleResult
from quota_lint.model.errors import InputError
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.source.tree import is_within

# These only choose the files to read in a folder that may hold any YAML. What they choose is then validated.
_POLICY_KEY = regex(r"""^["']?(?:assert|target|severity)["']? *:""", re.MULTILINE)
_ID_KEY = regex(r"""^["']?id["']? *:""", re.MULTILINE)
_DEFINITION_KEY = regex(r"""^["']?(?:makes|injects|generates)["']? *:""", re.MULTILINE)
_MANIFEST_KEY = regex(r"^apiVersion:", re.MULTILINE)


class Suite(NamedTuple):
    policies: dict[str, Policy]
    definitions: list[Map]  # those that have examples


def choose_suite(project: Project, is_default: bool) -> Suite:
    """The policies and definitions to test. Raises InputError for one that does not load."""
    named = [*project.config.policy_paths, *project.config.workload_paths]
    if not is_default:
        return _read(project, [each for path in project.paths for each in _files_for(project, path, named)])
    suite = _read(project, named if project.config.policy_paths else [*named, *_found(project, project.paths[0])])
    if any(suite):
        return suite
    return Suite(built_in_policies(), [each for each in built_in_definitions().all if "examples" in each])


def try_suite(suite: Suite, project: Project) -> Iterator[tuple[str, ExampleResult]]:
    """Each trial, with the name of what it tests. Raises InputError."""
    compile_rules(suite.policies, project.config)
    for policy in suite.policies.values():
        yield from ((policy.id, trial) for trial in try_policy(policy, project))
    named = project.config.workload_paths
    for definition in suite.definitions:
        path = definition.origin().path
        is_loaded = any(is_within(path, each) for each in named) or definition in built_in_definitions().all
        config = project.config if is_loaded else project.config._replace(workload_paths=(path,))
        trials = try_definition(definition, project._replace(config=config))
        yield from ((title_of(definition), trial) for trial in trials)


def _files_for(project: Project, path: str, named: list[str]) -> list[str]:
    """The files to test under a path: all of a folder that the config names, or what a search finds in another."""
    if project.reader.tree.is_file(path) or any(is_within(path, each) for each in named):
        return [path]
    return [each for each in named if is_within(each, path)] or list(_found(project, path))


def _found(project: Project, folder: str) -> Iterator[str]:
    for path in project.reader.tree.walk(folder):
        with suppress(InputError):  # an unreadable file is for `check` to report
            text = project.reader.text(path) if path.endswith((".yaml", ".yml")) else ""
            is_policy = _ID_KEY.search(text) and _POLICY_KEY.search(text)
            if (is_policy or _DEFINITION_KEY.search(text)) and not _MANIFEST_KEY.search(text):
                yield path


def _read(project: Project, paths: list[str]) -> Suite:
    definitions = map(own_definition, filter(is_definition, read_maps(project.reader, paths, "policy")))
    return Suite(read_policies(project.reader, paths), [each for each in definitions if "examples" in each])
