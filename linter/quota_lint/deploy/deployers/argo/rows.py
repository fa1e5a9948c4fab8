"""The parameters that a generator gives for one Application."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from quota_lint.deploy.deployers.argo.clusters import SERVER_OF
from quota_lint.deploy.deployers.interface import PLACEHOLDER
from quota_lint.model.selectors import Selector
from quota_lint.render.gotemplate.values import Partial, StringMap, printed


class Row(NamedTuple):
    parameters: dict[str, Any]  # nested for Go templates, and flat with dotted names for plain ones
    stand_in: str = ""  # where its cluster is not known: the placeholder for all that it may be, or is one of
    is_fallback: bool = False  # it is for the clusters that a merge does not pick out, of which there may be none

    @property
    def is_guess(self) -> bool:
        """Whether it stands for any number of rows, of which only some parameters are known."""
        return bool(self.stand_in) or isinstance(self.parameters, Partial)

    @property
    def has_placeholders(self) -> bool:
        return self.is_guess or any(SERVER_OF in str(value) for value in self.parameters.values())

    def may_match(self, selector: Selector) -> bool:
        flat = {key: printed(value) for key, value in flattened(self.parameters)}
        return all(
            term.accepts(flat.get(term.key)) or (self.is_guess and PLACEHOLDER in flat.get(term.key, PLACEHOLDER))
            for term in selector.requirements
        )


def merged(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters merged at every depth. Anything else in `top` wins."""
    kinds = {type(base), type(top)}
    result = Partial(base) if Partial in kinds else StringMap(base) if StringMap in kinds else dict(base)
    for key, value in top.items():
        both = key in result and isinstance(result[key], dict) and isinstance(value, dict)
        result[key] = merged(result[key], value) if both else value
    return result


def flattened(value: dict[str, Any] | list[Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each scalar, under its dotted name."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            yield from flattened(item, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", item
