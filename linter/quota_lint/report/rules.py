"""Rules, described for a terminal."""

import json
from collections.abc import Collection, Iterator

from quota_lint.config.policies import Policy
from quota_lint.config.project import Project
from quota_lint.config.settings import CONFIG_NAME, Config
from quota_lint.model.regex import regex
from quota_lint.report.colour import Painter, Style
from quota_lint.report.escaping import printable

_CI_COMMAND = regex(r"^(\s*):(?=:)")


def listing(policies: Collection[Policy], project: Project, paint: Painter) -> Iterator[str]:
    width = max(len(policy.id) for policy in policies)
    for policy in sorted(policies, key=lambda policy: (not policy.built_in, policy.id)):
        level = _level(policy, project.config)
        yield f"{paint(policy.id.ljust(width), Style.BOLD)}  {level:7}  {printable(policy.summary)}"


def explanation(policy: Policy, project: Project, paint: Painter) -> Iterator[str]:
    level = _level(policy, project.config)
    yield f"{paint(f'{policy.id} ({level})', Style.BOLD)}: {printable(policy.summary)}"
    if policy.help != policy.summary:
        yield from _block(policy.help)
    if level == "off":
        yield from ("", f"Turn it on in {CONFIG_NAME}:", *_block(f"rules:\n  {policy.id}: on"))
    if parameters := policy.parameters(project.config):
        lines = (f"{name}: {json.dumps(value)}" for name, value in parameters.items())
        yield from ("", paint("Parameters", Style.BOLD), *_block("\n".join(lines)))
    for example in policy.examples:
        verdict = paint("Fails", Style.RED) if example.fails else paint("Passes", Style.GREEN)
        config = f"# {CONFIG_NAME}: {json.dumps(example.config)}\n" if example.config else ""
        yield from ("", f"{verdict}: {printable(example.title)}", *_block(config + example.manifests))
    if not policy.built_in:
        yield from ("", f"Defined in {printable(project.shown(policy.written.origin().path))}.")


def _level(policy: Policy, config: Config) -> str:
    setting = policy.setting(config)
    return str(policy.severity) if setting == "on" else setting


def _block(text: str) -> Iterator[str]:
    """Text as an indented block. `::` is escaped, since a CI runner finds its commands even behind an indent."""
    yield ""
    for line in text.strip("\n").split("\n"):
        yield ("  " + _CI_COMMAND.sub(r"\1\\:", printable(line))).rstrip()
