"""Files as editors and other tools really save them."""

import json

import pytest

from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Place
from quota_lint.source.memory import MemoryTree
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect

POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
AS_JSON = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}


def read(text, dialect=Dialect.KUBECTL):
    return Reader(MemoryTree([(["f"], text.encode())])).manifest("f", dialect).objects


@pytest.mark.parametrize("dialect", Dialect)
@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("{image: nginx:1.27}", {"image": "nginx:1.27"}),
        ("[--listen=:8080, http://db:5432/x, echo :80]", ["--listen=:8080", "http://db:5432/x", "echo :80"]),
        ('[a:b, {"c":1, "d" :"e:f"}, \'g:h\', 12:30]', ["a:b", {"c": 1, "d": "e:f"}, "g:h", "12:30"]),
        ("{a:b: c}", {"a:b": "c"}),
        (r"""["it\'s", "\\'", 'a\', b\'c]""", ["it's", "\\'", "a\\", "b\\'c"]),
    ],
)
def test_what_go_reads_and_libyaml_refuses(written, value, dialect):
    [pod] = read(f"{POD}x: {written}\nscript: |\n  a:b \\' é\n", dialect)
    assert (pod.body["x"], pod.body["script"]) == (value, "a:b \\' é\n")


def test_masking_moves_no_column():
    [pod] = read(POD + "x: {image: nginx:1.27, cpu: 2}\n")
    assert pod.body["x"].origin("image").written.text == "nginx:1.27"
    assert pod.body["x"].origin("cpu").written.editable == Place("f", 5, 29, 30)


def test_json_with_an_emoji():
    text = json.dumps(AS_JSON | {"note": "\U0001f600 \\ud83d\\ude00", "n": 1})
    [pod] = read(text)
    assert pod.body["note"] == "\U0001f600 \\ud83d\\ude00"
    assert pod.body.origin("n").written.editable.column == len(text) - 1


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{json.dumps(AS_JSON)}\n" * 3, [1, 2, 3]),
        (f"{json.dumps(AS_JSON, indent=chr(9))}\n" * 2 + "\t\n", [3, 10]),
        (f"{json.dumps(AS_JSON)}\n---\n{POD}", [1, 4]),
        (json.dumps({"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a"}}]}), [1]),
        (f"\ufeff{POD}---\n\ufeff{POD}", [2, 7]),
        (f"%YAML 1.2\n--- !!map\n{POD}...\n%YAML 1.2\n--- {json.dumps(AS_JSON)}", [4, 9]),
        (POD.replace("\n", "\r"), [2]),
        (POD.replace(": ", ":\t"), [2]),
        ("  " + POD.replace("\n", "\n  "), [2]),
        (f'note: "a\u2028b\x85c"\n{POD}', [3]),
    ],
)
def test_each_object_is_found_on_its_line(text, lines):
    found = [(each.api_version, str(each), each.origin.place.line) for each in read(text)]
    assert found == [("v1", "Pod a", line) for line in lines]


def test_a_block_after_unicode_line_separators():
    [pod] = read(f'{POD}note: "a\u2028b\u2028c\u2028d"\npatch: |\n  x\n')
    assert pod.body.origin("patch").written.block == Place("f", 7, 3, 4)


@pytest.mark.parametrize("value", ["\0", r'"\q"', r'"\ud83d\ude00"', "[a:b, c?d]", "[a:b, \0]", '["é\u2028", }'])
def test_what_go_refuses_too_has_its_line(value):
    with pytest.raises(InputError, match="not valid YAML") as raised:
        read(f"{POD}x: {value}\ny: 1\nz: 2\n")
    assert raised.value.origin.place.line == 5


def test_a_tag_that_is_not_text():
    with pytest.raises(InputError, match="not valid YAML"):
        read("x: !%ED%A0%80 a")


def test_many_items_in_deep_brackets_are_refused_unparsed():
    with pytest.raises(LimitError, match="nested deeper"):
        read(f"{POD}x: {'[' * 5000}{'a,' * 50_000}{']' * 5000}")


@pytest.mark.parametrize("dialect", Dialect)
def test_a_comment_may_touch_a_separator(dialect):
    objects = read(f"---#first\n{POD}---#second\n{POD}", dialect)
    assert [found.origin.place.line for found in objects] == [3, 8]


@pytest.mark.parametrize("text", ["spec:\n\tx: 1\n", "spec:\n  x: y\n\tz: 1\n", "spec:\n  x: |\n\ty\n"])
def test_a_tab_is_named_as_the_cause(text):
    with pytest.raises(InputError, match="found a tab where only spaces are allowed"):
        read(POD + text)
