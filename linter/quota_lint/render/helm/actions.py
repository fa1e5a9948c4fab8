"""Searches and edits the `{{ }}` actions of a chart's templates, without running them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex
from quota_lint.render.helm.chart import Chart
from quota_lint.render.helm.outline import STRING

_ACTION = regex(r"\{\{-?\s*(?:/\*.*?(?:\*/ ?-?\}\}|\Z)|(.*?)(?:-?\}\}|\Z))", re.DOTALL)
_OPENS = regex(r'(?:define|block)\s+"([^"]*)"|(?:if|range|with)\b')
_DEFINE = regex(rb'define\s+"')
_REFUSAL = regex(r"^fail\b|\|\s*fail$")


class ChartAction(NamedTuple):
    chart: Chart
    file: str  # its name in that chart
    line: int
    code: str
    helper: str  # the one whose definition holds it, if any

    @property
    def bare(self) -> str:
        """Its code with every string emptied."""
        return STRING.sub('""', self.code)

    @property
    def strings(self) -> list[str]:
        return [found[1:-1].replace('\\"', '"') for found in STRING.findall(self.code)]

    def origin(self, release: Origin) -> Origin:
        """Its line; the release, for a chart that is not in the repository."""
        path = self.chart.reader.placed(self.chart.files[self.file].path)
        return release if self.chart.is_stored else Origin.at(Place(path, self.line))


class ActionRewrite(NamedTuple):
    """A change to the code of the actions in Helm's copy of a chart. It keeps every line where it is."""

    word: str  # every match holds it, so a file without it is passed over
    pattern: str
    replacement: str
    file: str = ""  # by its path in the tree; with none, every template

    def apply(self, data: bytes) -> bytes:
        if self.word.encode() not in data:
            return data
        target = re.compile(f"({STRING.pattern})|{self.pattern}")

        def edited(action: re.Match[str]) -> str:
            return target.sub(lambda found: found[1] or self.replacement, action[0]) if action[1] else action[0]

        return _ACTION.sub(edited, data.decode("latin-1")).encode("latin-1")


class Actions:
    """The actions of a chart and its subcharts. Those in values.yaml are among them, since `tpl` may run them."""

    def __init__(self, root: Chart) -> None:
        self._files = [
            (chart, name)
            for chart in root.family()
            for name in chart.files
            if name == "values.yaml" or (name.startswith("templates/") and not name.endswith("NOTES.txt"))
        ]
        self._by_file: dict[tuple[Chart, str], list[ChartAction]] = {}
        self._by_word: dict[str, list[ChartAction]] = {}
        self._readable: dict[str, bool] = {}

    def containing(self, word: str) -> list[ChartAction]:
        if word not in self._by_word:
            encoded = word.encode(errors="replace")
            files = ((chart, name) for chart, name in self._files if encoded in chart.files[name].data)
            self._by_word[word] = [action for file in files for action in self.of_file(*file) if word in action.code]
        return self._by_word[word]

    @cached_property
    def lookups(self) -> list[ChartAction]:
        """The actions that call `lookup`. A file that only has the word in its prose, as CRDs do, is not read."""
        call = r"""lookup(?<![\w.$]lookup)\s+["`($.]"""
        files = ((chart, name) for chart, name in self._files if re.search(call.encode(), chart.files[name].data))
        return [action for file in files for action in self.of_file(*file) if re.search(call, action.bare)]

    def can_read(self, word: str) -> bool:
        """Whether a word is in an action, a helper or a default value, and not just in a manifest's own text."""
        if word not in self._readable:
            encoded = word.encode(errors="replace")
            files = ((name, chart.files[name].data) for chart, name in self._files)
            texts = (data for name, data in files if name == "values.yaml" or _DEFINE.search(data))
            lines = (line.lstrip() for text in texts for line in text.splitlines() if encoded in line)
            self._readable[word] = any(not line.startswith(b"#") for line in lines) or bool(self.containing(word))
        return self._readable[word]

    def only_refuses(self, action: ChartAction) -> bool:
        """Whether an action is an `if` with no `else`, whose block always calls `fail`."""
        actions, refuses = self.of_file(action.chart, action.file), False
        for each in actions[actions.index(action) + 1 :] if action.code.startswith("if ") else ():
            if _OPENS.match(each.code) or each.code.startswith(("else", "end")):
                return refuses and each.code == "end"
            refuses = refuses or bool(_REFUSAL.search(each.bare))
        return False

    def of_helper(self, name: str) -> list[ChartAction]:
        files = dict.fromkeys((each.chart, each.file) for each in self.containing(f'"{name}"') if each.helper == name)
        return [each for file in files for each in self.of_file(*file) if each.helper == name]

    def of_file(self, chart: Chart, name: str) -> list[ChartAction]:
        if (chart, name) not in self._by_file:
            self._by_file[chart, name] = list(_read(chart, name))
        return self._by_file[chart, name]


def _read(chart: Chart, name: str) -> Iterator[ChartAction]:
    text, line, position = chart.text(name), 1, 0
    helpers: list[str] = []  # for each open block, the helper that it is in
    for found in _ACTION.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        code, helper = (found[1] or "").strip(), "".join(helpers[-1:])
        if opening := _OPENS.match(code):
            helpers.append(helper := opening[1] or helper)
        elif code == "end":
            del helpers[-1:]
        if code:
            yield ChartAction(chart, name, line, code, helper)
