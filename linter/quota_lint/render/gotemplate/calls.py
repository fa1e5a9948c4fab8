"""Calls template functions: checks their arguments, keeps unknown values unknown, and counts the work."""

from typing import Any

from quota_lint.render.gotemplate.errors import TemplateError, bounded
from quota_lint.render.gotemplate.language import Language
from quota_lint.render.gotemplate.values import Partial, Unknown, printed

_STEP = 10  # a step takes as long as far more characters do
_TYPES: dict[str, type] = {"s": str, "t": str, "p": str, "i": int, "b": bool, "l": list, "L": list, "m": dict}
_MISUSE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Calls:
    """The function calls of one evaluation."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._work = 0

    def spend(self, characters: int = 0) -> None:
        self._work = bounded(self._work + _STEP + characters)

    def placeholder_in(self, value: Any) -> str:
        """The first placeholder anywhere in a value, or nothing. All of the value counts as work."""
        first, pending = "", [value]
        while pending:
            part = pending.pop()
            self.spend(len(part) if isinstance(part, str) else 0)
            if isinstance(part, str):
                found = None if first else self._language.placeholder.search(part)
                first = found[0] if found else first
            elif isinstance(part, dict):
                first = first or (self.rest_of(part) if isinstance(part, Partial) else "")
                pending += (*part, *part.values())
            elif isinstance(part, list):
                pending += part
        return first

    def rest_of(self, value: Partial) -> Unknown:
        return value.rest or self._language.unknown("entries")

    def doubt(self, value: Any) -> str:
        """The placeholder that leaves it unknown whether a value is empty, or nothing."""
        if isinstance(value, str):
            pieces = self._language.placeholder.split(value)
            return pieces[1] if len(pieces) > 1 and not any(pieces[::2]) else ""
        return self.rest_of(value) if isinstance(value, Partial) and not value else ""

    def is_unknown(self, value: Any) -> bool:
        """Whether nothing is known of a value, not even its type."""
        return isinstance(value, str) and self._language.placeholder.fullmatch(value) is not None

    def letters(self, name: str, count: int) -> str:
        """The letter of each argument. Raises TemplateError if the function does not take that many."""
        letters = self._language.functions[name].parameters
        if letters.endswith("*"):
            letters = letters[:-2] + letters[-2] * (count - len(letters) + 2)
        if len(letters) != count:
            raise TemplateError(f"`{name}` is given the wrong number of arguments")
        return letters

    def cause(self, name: str, arguments: list[Any]) -> str:
        """The placeholder that makes a call's result unknown, or nothing. Raises TemplateError for a wrong type."""
        causes = []
        for letter, value in zip(self.letters(name, len(arguments)), arguments, strict=True):
            wanted: Any = _TYPES.get(letter, object)
            if self.is_unknown(value):
                causes.append(value * (letter not in "tvo"))
            elif not isinstance(value, wanted) or (wanted is int and type(value) is not int):
                raise TemplateError(f"`{name}` is given something that it cannot take")
            elif letter in "saLtvp":
                inner = self.placeholder_in(value)
                causes.append(inner * (letter in "saL" or isinstance(value, Partial)))
            elif letter in "lm":
                self.spend(len(value) // _STEP)
                causes.append(self.rest_of(value) if isinstance(value, Partial) else "")
            elif letter == "c":
                causes.append(self.doubt(value))
        return next(filter(None, causes), "")

    def call(self, name: str, arguments: list[Any]) -> Any:
        function, cause = self._language.functions[name], self.cause(name, arguments)
        arguments = [Unknown(value) if self.is_unknown(value) else value for value in arguments]
        result: Any = NotImplemented
        try:
            if function.call and not cause and function.parameters.endswith("p"):
                pieces = self._language.placeholder.split(arguments[-1])
                pieces[::2] = [function.call(*arguments[:-1], piece) for piece in pieces[::2]]
                result = "".join(pieces)
            elif function.call and not cause:
                result = function.call(*arguments)
        except TemplateError:
            raise
        except _MISUSE:
            raise TemplateError(f"`{name}` is given something that it cannot take") from None
        if result is NotImplemented:
            return self.unknown_result(name, arguments, cause)
        self.spend(len(result) if isinstance(result, str | list) else 0)
        return result

    def unknown_result(self, name: str, arguments: list[Any], cause: str) -> Unknown:
        """A placeholder that differs with the arguments that are unknown, so that two names stay two."""
        unknown = (printed(value) for value in arguments if isinstance(value, str) and cause and cause in value)
        return self._language.unknown(" ".join(unknown) or name, cause)
