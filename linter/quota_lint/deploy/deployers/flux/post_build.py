"""The variables of a Kustomization's `postBuild`."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from quota_lint.deploy.deployers.flux.building import Build, refusal
from quota_lint.deploy.deployers.flux.controllers import Controllers
from quota_lint.deploy.deployers.flux.references import referent
from quota_lint.deploy.deployers.interface import Deployer
from quota_lint.deploy.kinds import QUOTA_AND_LIMIT_KINDS
from quota_lint.deploy.variables import UnsetVariableError, Variable, Variables, substitute, variables_in
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import SECRET, Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.rendered import Rendered

_NAME = re.compile(r"[_A-Za-z]\w*", re.ASCII)
_SIZING_FIELD = re.compile(r"(?:min|max)?replica(?:s|Count)|parallelism|cpu|memory|[\w-]*storage|.*/gpu", re.IGNORECASE)
_VERSION_FIX = "git does not show the version of Flux, so it is checked as empty; repair it before you run 2.9"


class _InGit(NamedTuple):
    """What git shows of a Kustomization's variables."""

    values: dict[str, Variable | None]
    origins: dict[str, Origin]
    complete: bool


def post_built(
    build: Build, deployer: Deployer, supplied: Mapping[str, Variable | None], controllers: Controllers
) -> tuple[Rendered, list[Gap]]:
    """A build with its variables filled in, and what Flux refuses in doing that.

    A variable is from `substitute`, else from the last source that has it, else as the config has `supplied` it.
    """
    post_build = deployer.object.spec.map("postBuild")
    in_git = _in_git(deployer, post_build)
    is_on = bool(in_git.values) or not in_git.complete or post_build.text("substituteStrategy") == "Always"
    if not is_on and not supplied:
        return build.rendered, []
    known = {name: variable for name, variable in in_git.values.items() if variable and "${" not in variable.value}
    variables = Variables(dict.fromkeys(in_git.values) | dict(supplied) | known, is_on and in_git.complete)
    # With only optional sources that are out of sight there may be no variable, and then Flux substitutes nothing.
    is_certain = is_on and (in_git.complete or in_git.values or not _are_all_optional(post_build))
    is_strict = partial(controllers.require_set_variables, deployer.cluster)
    refusals = list(_refusals(build, variables, in_git, is_strict)) if is_certain else []
    return substitute(build.rendered, variables), refusals


def _in_git(deployer: Deployer, post_build: Map) -> _InGit:
    sections: list[tuple[Map, bool]] = []  # with whether it is secret
    complete = True
    for reference in post_build.maps("substituteFrom"):
        holder = referent(deployer, reference)
        found = [(holder.body.map(key), holder.group_kind == SECRET) for key in ("data", "stringData") if holder]
        complete &= any(data for data, _ in found)  # one that is empty in git is filled in the cluster
        sections += found
    in_git = _InGit({}, {}, complete)
    for data, is_secret in (*sections, (post_build.map("substitute"), False)):
        in_git.values.update(dict.fromkeys(data) if is_secret else variables_in(data))
        in_git.origins.update({name: data.origin(name) for name in data})
    return in_git


def _are_all_optional(post_build: Map) -> bool:
    return all(reference.get("optional") for reference in post_build.maps("substituteFrom"))


def _refusals(
    build: Build, variables: Variables, in_git: _InGit, is_strict: Callable[[], bool | None]
) -> Iterator[Gap]:
    subject = f"Flux cannot build {build.folder}"
    for name, origin in in_git.origins.items():
        if not _NAME.fullmatch(name) and "${" not in name:
            yield refusal(InputError("the name of a variable may have only letters, digits and `_`", origin), subject)
    suspects = build.mentioning("${")
    requires_set = is_strict() if suspects and variables.complete else False
    for one in suspects:
        errors = variables.errors(one, requires_set is not False)
        if errors and requires_set is None:  # an unset variable must not hide what fails in any version
            errors = variables.errors(one, requires_set=False) or errors
        for error in errors:
            if requires_set is None and isinstance(error, UnsetVariableError) and not _sizes(one, error.origin):
                gap = Gap(Cause.UNSET_VARIABLE, error.message, error.origin, _VERSION_FIX, notable=True)
                yield gap._replace(hides_defaults=False, hides_objects=False).within()
            else:
                yield refusal(error, subject)


def _sizes(one: Object, use: Origin) -> bool:
    """Whether a field says how much is used or allowed, so that leaving it empty is a fault in any version."""
    return one.group_kind in QUOTA_AND_LIMIT_KINDS or _SIZING_FIELD.fullmatch(str(use.key)) is not None
