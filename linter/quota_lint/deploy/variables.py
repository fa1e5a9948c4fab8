"""Puts variables into objects, as Flux's `postBuild` does. An object is rewritten only once something reads it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from quota_lint.deploy.envsubst import ExpansionError, expand
from quota_lint.deploy.patch_variables import readable_patch
from quota_lint.deploy.rewriting import rewritten
from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.typos import closest
from quota_lint.model.values import Map
from quota_lint.render.rendered import Rendered
from quota_lint.source.documents import embedded_documents
from quota_lint.source.scalars import Dialect, as_text, resolve

_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
# Flux prints an object afresh before it substitutes, so the quotes that survive are only those that YAML needs.
_QUOTED = regex(r"""^[\s,\[\]{}#&*!|>'"%@`]|^[-?:]\s|^---|^\.\.\.|:\s|\s#|[\s:]$""")


class UnsetVariableError(InputError):
    """A variable has no value and no default."""


class Variable(NamedTuple):
    value: str
    origin: Origin


class Variables(NamedTuple):
    """The variables of one build. Filling them in never fails; `errors` says what Flux would refuse."""

    known: Mapping[str, Variable | None]  # None where the value is a secret
    complete: bool  # any other is not set, rather than kept outside git

    def expand(self, text: str) -> str:
        """The text with its variables filled in, or as it is if it is malformed."""
        try:
            return expand(text, self._lookup)
        except ExpansionError:
            return text

    def fill(self, text: str, use: Origin) -> tuple[Any, Origin]:
        """The value that this text becomes, and the line to blame for that."""
        used: dict[str, str | None] = {}
        try:
            value, origin = self._filled(text, use, used, requires_set=False)
        except InputError:
            return text, use
        if use.key == "patch" and isinstance(value, str) and None in used.values():
            value = readable_patch(value, [name for name in used if used[name] is None], origin)
        return value, origin

    def errors(self, one: Object, requires_set: bool) -> list[InputError]:
        """An error for each text in an object that fails the build."""
        found: list[InputError] = []

        def check(text: str, use: Origin) -> tuple[str, Origin]:
            try:
                self._filled(text, use, {}, requires_set)
            except InputError as error:
                found.append(error)
            return text, use

        try:
            if not _is_exempt(one):
                rewritten(one.body, "$", check)
        except InputError as error:
            found.append(error)
        return found

    def _lookup(self, name: str, has_default: bool) -> str | None:
        if variable := self.known.get(name):
            return variable.value
        return "" if self.complete and name not in self.known else None

    def _filled(self, text: str, use: Origin, used: dict[str, str | None], requires_set: bool) -> tuple[Any, Origin]:
        """Notes in `used` the value of each variable that the text names."""

        def lookup(name: str, has_default: bool) -> str | None:
            if requires_set and not has_default and name not in self.known:
                meant = closest(name, self.known)
                hint = f"did you mean `{meant}`?" if meant else "set it, give it a default, or write `$${` to keep it"
                raise UnsetVariableError(
                    f"the variable `{name}` is not set, which is an error from Flux 2.9; {hint}", use
                )
            return used.setdefault(name, self._lookup(name, has_default))

        is_lines, is_quoted = "\n" in text, _QUOTED.search(text) is not None
        printed = "'{}'".format(text.replace("'", "''")) if is_quoted and not is_lines else text
        try:
            filled = expand(printed, lookup)
        except ExpansionError as error:
            raise InputError(str(error), use) from None
        if filled == printed or is_lines:
            return filled if is_lines else text, use
        blamed = ((name, variable) for name in used if (variable := self.known.get(name)) and variable.value)
        name, variable = next(blamed, ("", None))
        origin = variable.origin.through(use, f"`{name}` is used here") if variable else Map.of(use).origin()
        if "${" in filled and None in used.values():  # its type is not known either
            return self.expand(text), origin
        return _typed(filled.strip(" "), origin, is_item=isinstance(use.key, int)), origin


def _typed(text: str, origin: Origin, is_item: bool) -> Any:
    """The value of text that stands in YAML after a key, or after the dash of a list's item."""
    try:
        if text != "-" and not _QUOTED.search(text):
            return resolve(text, Dialect.KUBECTL)
        holder = embedded_documents(f"- {text}" if is_item else f"key: {text}", origin, Dialect.KUBECTL)[0].value
        return holder[0 if is_item else "key"]
    except (ValueError, InputError):
        raise InputError("this is not valid YAML once the variable is filled in", origin) from None


def variables_in(values: Map) -> dict[str, Variable | None]:
    """The variables in a map. One that SOPS has encrypted is unknown."""
    texts = {name: "" if value is None else as_text(value).replace("\n", "") for name, value in values.items()}
    return {name: None if "ENC[" in text else Variable(text, values.origin(name)) for name, text in texts.items()}


def substitute(rendered: Rendered, variables: Variables) -> Rendered:
    result = Rendered([], [_renamed(gap, variables) for gap in rendered.gaps])
    for one in rendered.objects:
        try:
            result.objects.append(_substituted(one, variables))
        except InputError as error:
            result.gaps.append(Gap.of(error, str(one)))
            continue
        if "${" in result.objects[-1].namespace:
            message = f"the namespace of {one} is filled in outside this repository"
            result.gaps.append(Gap.of(UnknownValueError(message, one.origin)))
    return result


def _renamed(gap: Gap, variables: Variables) -> Gap:
    for name in [name for name in gap.namespaces or () if "$" in name]:
        gap = gap.moved(name, variables.expand(name))
    return gap._replace(namespaces=None) if any("${" in name for name in gap.namespaces or ()) else gap


def _substituted(one: Object, variables: Variables) -> Object:
    def body() -> Map:
        return one.body if _is_exempt(one) else rewritten(one.body, "$", variables.fill)

    def filled(name: str) -> str:
        return variables.expand(name) if "$" in name and not _is_exempt(one) else name

    return Object(filled(one.api_version), filled(one.kind), filled(one.name), filled(one.namespace), one.origin, body)


def _is_exempt(one: Object) -> bool:
    metadata = one.body.map("metadata")
    return any(key in metadata and metadata.map(key).get(_SWITCH) == "disabled" for key in ("labels", "annotations"))
