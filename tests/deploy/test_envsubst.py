from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quota_lint.deploy.envsubst import ExpansionError, expand
from quota_lint.model import limits

VARIABLES = {
    "A": "a.b.c",
    "UP": "WORD",
    "EMPTY": "",
    "WIDE": "né",
    "SECRET": None,
    "ACCENT": "éa",
    "BACK": "-3",
    "OPEN": "[x",
}
MALFORMED = "${ ${A ${} ${A:0:-5} ${A/-} ${A//-} ${A^x} ${A#} ${A%} ${A:} ${A-x} ${A#a${UP}} ${SECRET[0]}"
HALVED = ["${WIDE:0:2}", "${WIDE:2}", "${WIDE#??}", "${ACCENT#*}", "${WIDE#n*?}"]


def lookup(name, has_default):
    return VARIABLES.get(name, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("${A} $A $$ $${A}", "a.b.c $A $ ${A}"),
        ("${EMPTY:=x}${UNSET:-y}${UNSET=z}${A:=no}", "xyza.b.c"),
        ("${UNSET:=${UP,,}}", "word"),
        ("${A^}${A^^}${UP,}${#A}", "A.b.cA.B.CwORD5"),
        ("${A:2}|${A:2:1}|${A: -1}|${A: 2}", "b.c|b|a.b.c|a.b.c"),
        ("${A#*.}|${A##*.}|${A%.*}|${A%%.*}", "b.c|c|a.b|a"),
        ("${A/./-}|${A//./-}|${A/#a/z}|${A/%c/z}", "a-b.c|a-b-c|z.b.c|a.b.z"),
        ("${A#[!a]}|${A#[^a]}|${A#[a-c].}|${A#*}|${A#[}|${A%[bc]}", ".b.c|a.b.c|b.c|.b.c|a.b.c|a.b.c"),
        ("${A//./}|${A/#a/}|${A/./\\/}", "abc|a.b.c|a/b.c"),
        ("${WIDE:0:2}${WIDE:2}|${WIDE%?}", "né|n\ufffd"),
        ("${UNSET:=a\\/b$$}", "a\\/b$$"),
        ("${A:1:x}|${A:${BACK}}|${UP:${BACK}}|${OPEN:${BACK}}", "a.b.c|b.c|ORD|[x"),
        ("${A:1:0}|${A:6:-1}|${A:9:-1}", "||"),
        ("${A/#b/z}|${A/%b/z}|${A/%c/}|${A/%./z}", "a.b.c|a.b.c|a.b.c|a.b.c"),
        ("${A#*b*}|${A#*.*c}|${A##*b*}|${A#x*}|${A#?????x*}", ".c|||a.b.c|a.b.c"),
        ("${OPEN#[}|${A#[^b]}|${UP#[A-Z]}|${OPEN#[^a]}|${A#[a]}", "[x|.b.c|ORD|x|.b.c"),
        ("${A#*.*}", "b.c"),
        ("${WIDE##??}|${WIDE#né}|${WIDE##*}", "||"),
        ("${SECRET:=x} ${UNSET:=${SECRET}} ${A:=${SECRET}}", "${SECRET:=x} ${UNSET:=${SECRET}} a.b.c"),
    ],
)
def test_flux_variables(text, expected):
    assert expand(text, lookup) == expected


@pytest.mark.parametrize("text", [*MALFORMED.split(), *HALVED, "${A B}", "${A:=" * 200])
def test_malformed_flux_variables(text):
    with pytest.raises(ExpansionError):
        expand(text, lookup)


@pytest.mark.parametrize(
    ("within", "past"),
    [
        ("${A}${A}", "${A}${A}${UP}"),
        ("${UNSET:=${A}${A}}", "${A:=${A}${A}${UP}}"),
        ("${A//./--}", "${A:${A//./------}}"),
        ("${A#a?}", "${A#a??}"),
    ],
)
def test_the_size_of_an_expansion_is_limited(monkeypatch, within, past):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    assert expand(within, lookup)
    with pytest.raises(ExpansionError, match="more than the limit"):
        expand(past, lookup)


def test_nesting_is_limited():
    def nested(depth):
        return "${UNSET:=" * depth + "${A}" + "}" * depth

    assert expand(nested(limits.NESTING), lookup) == "a.b.c"
    with pytest.raises(ExpansionError, match="nested deeper"):
        expand(nested(limits.NESTING + 1), lookup)


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["${", "SECRET", "EMPTY", *"}$A:=-/#%^*[]1\\ "]), max_size=14).map("".join))
def test_any_text_expands_or_is_refused_and_escaping_keeps_it(text):
    with suppress(ExpansionError):
        assert isinstance(expand(text, lookup), str)
    assert expand(text.replace("$", "$$"), lookup) == text
