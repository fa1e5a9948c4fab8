"""What small state files give each release. Where helmfile is installed, it must give the same."""

import json

import pytest

from differential.helmfile_random import CHART, helmfiles, ours
from fleets import resolve
from support import needs, write

pytestmark = needs("helm")

ECHO = CHART | {"chart/values.yaml": ""}
REFUSED = None


def releases(*fields, names="r"):
    """A state file's list of releases. Each has these fields, and its name as the label `id`."""
    rest = "".join(f"    {field}\n" for field in ("namespace: shop", "chart: ./chart", *fields))
    return "releases:\n" + "".join(f"  - name: {name}\n    labels: {{id: {name}}}\n{rest}" for name in names)


def state(*fields, before="", **files):
    return {"helmfile.yaml": before + releases(*fields)} | {f"{name}.yaml": text for name, text in files.items()}


def action(text, before="", *fields, **files):
    """A release whose value `v` is what an action gives."""
    return state("values: [v.gotmpl]", *fields, before=before, **files) | {"v.gotmpl": f"v: {{{{ {text} | toJson }}}}"}


def environment(*parts):
    return "".join(f"environments: {{default: {part}}}\n---\n" for part in parts)


def nested(entry, inner, before=""):
    return {"helmfile.yaml": f"{before}helmfiles: [{entry}]", "inner.yaml": inner}


def selecting(*selectors):
    return nested(json.dumps({"path": "inner.yaml", "selectors": selectors}), releases(names="ab"))


def v(value):
    return {"r": {"v": value}}


PLAIN = {"r": {}}
MAP = "values: [{a: {b: text}}]\n---\n"
TEMPLATE = "templates: {t: {values: [{a: 1}], set: [{name: b, value: 2}]}}\n"
FALLBACK = "{mergeStrategy: fallback, values: [one.yaml, two.yaml]}"
EARLIER = "{values: [{a: 1, m: {a: 1}}]}"
ONE_AND_TWO = {"one": "{a: 1, b: 1}", "two": "{b: 2, c: 2}"}

CASES = {
    # Functions
    "get a path": (action('get "a.b" .Values', MAP), v("text")),
    "get an absent path": (action('get "a.c" .Values', MAP), REFUSED),
    "get within text": (action('get "a.b.c" .Values', MAP), REFUSED),
    "get with two defaults": (action('get "a.c" 1 2 .Values', MAP), REFUSED),
    "getOrNil within text": (action('getOrNil "a.b.c" .Values', MAP), v(None)),
    "getOrNil within a number": (action('dict "a" 1 | getOrNil "a.b"'), v(None)),
    "setValueAtPath": (action('dict "a" 1 | setValueAtPath "a" 2'), v({"a": 2})),
    "fromYaml": (action('(fromYaml "a: 1").a'), v(1)),
    "fromYaml of no YAML": (action('fromYaml "a: b: c"'), REFUSED),
    "required": (action('required "why" 0'), v(0)),
    "required and nil": (action('required "why" nil'), REFUSED),
    "required and empty": (action('required "why" ""'), REFUSED),
    "readFile of none": (action('readFile "absent"'), REFUSED),
    "readDir": (action('readDir "chart"'), v(["chart/Chart.yaml", "chart/values.yaml"])),
    "readDir of none": (action('readDir "absent"'), REFUSED),
    "the context of a release": (action(".Release.KubeContext", "", "kubeContext: east"), v("east")),
    "the default context": (action(".Release.KubeContext", "helmDefaults: {kubeContext: east}\n"), v("east")),
    # Environments
    "a list replaces a list": (
        action(".Values.a", environment("{values: [{a: [1, 2]}]}", "{values: [{a: [3]}]}")),
        v([3]),
    ),
    "a list with a null merges by index": (
        action(".Values.a", environment("{values: [{a: [1, 2, {b: 1}]}]}", "{values: [{a: [null, 3, {c: 2}, 4]}]}")),
        v([1, 3, {"b": 1, "c": 2}, 4]),
    ),
    "a map and text replace each other": (
        action(".Values", environment("{values: [{a: x, b: {c: 1}}]}", "{values: [{a: {c: 1}, b: x}]}")),
        v({"a": {"c": 1}, "b": "x"}),
    ),
    "a new key may be null": (
        action('hasKey .Values "b"', environment("{values: [{a: 1}]}", "{values: [{b: null}]}")),
        v(True),
    ),
    "the first file wins on request": (
        action(".Values", environment(FALLBACK), **ONE_AND_TWO),
        v({"a": 1, "b": 1, "c": 2}),
    ),
    "a strategy that is not known": (state(before=environment("{mergeStrategy: first, values: [{a: 1}]}")), REFUSED),
    "where the first wins, a file sees those before it in its pattern": (
        action(".Values.b", environment("{mergeStrategy: fallback, values: ['e*']}"), e1="a: 1")
        | {"e2.gotmpl": "b: {{ .Values.a }}"},
        v(1),
    ),
    "where the first wins, an earlier part wins within a map that a file has seen": (
        action(".Values", environment(EARLIER, FALLBACK), one="{a: 2, m: {a: 2}}", two="{}"),
        v({"a": 2, "m": {"a": 1}}),
    ),
    "where the first wins, a missing file and a map see nothing": (
        action(
            ".Values.m",
            environment(EARLIER, "{mergeStrategy: fallback, missingFileHandler: Warn, values: [one.yaml, absent, {}]}"),
            one="m: {a: 2}",
        ),
        v({"a": 2}),
    ),
    "a base's values come first": (
        action(
            ".Values.b",
            "bases: [base.yaml]\n" + environment("{values: [two.yaml]}"),
            base="environments: {default: {values: [one.yaml]}}",
            **ONE_AND_TWO,
        ),
        v(2),
    ),
    "a base's values come last where the first wins": (
        action(
            ".Values.b",
            "bases: [base.yaml]\n" + environment("{mergeStrategy: fallback, values: [two.yaml]}"),
            base="environments: {default: {values: [one.yaml]}}",
            **ONE_AND_TWO,
        ),
        v(2),
    ),
    "a file of an environment does not see the one before": (
        action(".Values.b", environment("{values: [one.yaml, e.gotmpl]}"), **ONE_AND_TWO)
        | {"e.gotmpl": "b: {{ .Values.a }}"},
        REFUSED,
    ),
    # Parts and bases
    "a later part replaces the releases": ({"helmfile.yaml": releases(names="a") + "---\n" + releases()}, PLAIN),
    "the defaults of a base are merged": (
        action(
            ".Release.KubeContext",
            "bases: [base.yaml]\nhelmDefaults: {kubeContext: ''}\n",
            base="helmDefaults: {kubeContext: east}",
        ),
        v("east"),
    ),
    "a part does not see the values of its bases": (
        state("values: [{v: {{ .Values.a }} }]", before="bases: [one.yaml]\n", one="values: [{a: 1}]"),
        REFUSED,
    ),
    "a missing base": (state(before="bases: [absent.yaml]\n"), REFUSED),
    "text in place of a base's map": (
        state(before="bases: [one.yaml]\nhelmDefaults: a\n", one="helmDefaults: {wait: true}"),
        REFUSED,
    ),
    "a base of a base": (state(before="bases: [one.yaml]\n", one="bases: [two.yaml]", two="{}"), REFUSED),
    "a release that is text": ({"helmfile.yaml": "releases: [a]"}, REFUSED),
    "a release with no chart": ({"helmfile.yaml": "releases: [{name: a}]"}, REFUSED),
    "a release with no name": ({"helmfile.yaml": "releases: [{chart: ./chart}]"}, REFUSED),
    "a chart that is a file": ({"helmfile.yaml": "releases: [{name: a, chart: ./chart/Chart.yaml}]"}, REFUSED),
    "a chart wins over a directory": (state("directory: ./absent"), PLAIN),
    "a missing chart with no dot": ({"helmfile.yaml": releases().replace("./chart", "absent")}, REFUSED),
    "a chart with no dot": ({"helmfile.yaml": releases().replace("./chart", "chart")}, PLAIN),
    "a folder that looks like an alias": ({"helmfile.yaml": releases().replace("./chart", "chart/.")}, PLAIN),
    # Release templates
    "except": (state("inherit: [{template: t, except: [values]}]", before=TEMPLATE), {"r": {"b": 2}}),
    "except a field that cannot be": (state("inherit: [{template: t, except: [chart]}]", before=TEMPLATE), REFUSED),
    "one template, not in a list": (state("inherit: {template: t}", before=TEMPLATE), {"r": {"a": 1, "b": 2}}),
    "a default template that is also named": (
        state("inherit: [{template: t, except: [values]}]", before=f"defaultInherit: t\n{TEMPLATE}"),
        {"r": {"b": 2}},
    ),
    "a template in a label": (
        {
            "helmfile.yaml": releases("values: [v.gotmpl]").replace("id: r", "id: '{{ .Release.Name }}'"),
            "v.gotmpl": "v: {{ .Release.Labels.id }}",
        },
        v("r"),
    ),
    "a name from a label that is a template too": (
        {"helmfile.yaml": releases(names=["'{{ `r` }}'"]).replace("'{{ `r` }}'", "'{{ .Release.Labels.id }}'", 1)},
        PLAIN,
    ),
    "space around a name that is a template": (
        {"helmfile.yaml": releases().replace("name: r", "name: ' {{ `r` }} '")},
        PLAIN,
    ),
    "a release switches on the later ones of its template": (
        {
            "helmfile.yaml": "templates: {t: {installed: false, missingFileHandler: Warn}}\n"
            + releases("inherit: [{template: t}]", names="ab").replace("{id: a}", "{id: a}\n    installed: true")
        },
        {"a": {}, "b": {}},
    ),
    "a template in a list of values": (state("valuesTemplate: [{v: ['{{ .Release.Name }}']}]"), v(["r"])),
    "no template in plain values": (state("values: [{v: '{{ .Release.Name }}'}]"), v("{{ .Release.Name }}")),
    "no template in a plain file": (state("values: [one.yaml]", one="v: '{{ nothing }}'"), v("{{ nothing }}")),
    # Whether a release is installed
    "a condition that is text": (state("condition: a.enabled", before="values: [{a: {enabled: 'true'}}]\n"), {}),
    "a condition on another key": (state("condition: a.b", before="values: [{a: {b: true}}]\n"), REFUSED),
    "installed is no flag": (state("installedTemplate: maybe"), REFUSED),
    "installed is no template": (state("installed: '{{ true }}'"), REFUSED),
    "a condition is no template": (
        state("condition: '{{ `a` }}.enabled'", before="values: [{a: {enabled: true}}]\n"),
        REFUSED,
    ),
    # Values
    "a missing file may be allowed": (state("values: [absent.yaml]", "missingFileHandler: Warn"), PLAIN),
    "a file that is not in a list": (
        state("inherit: [{template: t}]", "values: one.yaml", before=TEMPLATE, one="a: 2"),
        REFUSED,
    ),
    "text that looks like a placeholder": (action('"__unknown_99__"'), v("__unknown_99__")),
    "a handler that is not known": (state("values: [absent.yaml]", "missingFileHandler: Ignore"), REFUSED),
    "a pattern that names two files": (state("values: ['[ot]*.yaml']", **ONE_AND_TWO), REFUSED),
    "a pattern that climbs": (state("values: ['ch*/../one.yaml']", one="v: 1"), v(1)),
    "a number for a file": (state("values: [1]"), REFUSED),
    "a file wins over a later value": (
        state("set: [{name: v, file: one.yaml}, {name: v, value: 2}]", "setString: [{name: v, value: 3}]", one="x"),
        v("x"),
    ),
    "a string takes no file": (state("setString: [{name: v, file: one.yaml}]", one="x"), PLAIN),
    "braces make no list": (state("set: [{name: v, value: '{a}'}]"), v("{a}")),
    "a flag is set as its word": (state("setString: [{name: v, value: true}]"), v("true")),
    # Nested helmfiles
    "a selector": (selecting("id=a"), {"a": {}}),
    "any of two selectors": (selecting("name=a", "id!=a"), {"a": {}, "b": {}}),
    "all the terms of a selector": (selecting("namespace=shop,chart=chart,id!=a"), {"b": {}}),
    "a malformed selector": (selecting("id=a,b"), REFUSED),
    "a malformed condition of a release that is not selected": (
        selecting("id=a") | {"inner.yaml": releases("condition: a.b")},
        REFUSED,
    ),
    "a nested helmfile fails in the default environment that it does not declare": (
        {"helmfile.yaml": "helmfiles: [a.gotmpl]", "a.gotmpl": "environments: {prod: {}}\n---\n{{ .Values.a }}"},
        REFUSED,
    ),
    "selectors end at an empty list": (
        selecting("id=a") | {"inner.yaml": "helmfiles: [{path: last.yaml, selectors: []}]", "last.yaml": releases()},
        PLAIN,
    ),
    "selectors are inherited on request": (
        selecting("id=a")
        | {"inner.yaml": "helmfiles: [{path: last.yaml, selectorsInherited: true}]", "last.yaml": releases(names="ab")},
        {"a": {}},
    ),
    "selectors are inherited": (
        selecting("id=a") | {"inner.yaml": "helmfiles: [last.yaml]", "last.yaml": releases(names="ab")},
        {"a": {}},
    ),
    "a nested folder": (
        {
            "helmfile.yaml": "helmfiles: [all]",
            "all/a.yaml": releases().replace("./", "../"),
            "all/README.md": "a: b: c",
        },
        PLAIN,
    ),
}
# These need a later helmfile than 1.5. The results are those that its source gives.
LATER = {
    "an inherited template": (
        nested(
            "{path: inner.yaml, inherits: [templates, repositories]}", releases("inherit: [{template: t}]"), TEMPLATE
        ),
        {"r": {"a": 1, "b": 2}},
    ),
    "an inherited environment": (
        nested(
            "{path: inner.yaml, inherits: [environments], values: [{b: 2}]}",
            releases("values: [v.gotmpl]"),
            environment("{values: [{a: 1}]}"),
        )
        | {"v.gotmpl": "v: {{ toJson .Values }}"},
        v({"a": 1, "b": 2}),
    ),
    "a condition from a template": (state("conditionTemplate: '{{ eq 1 2 }}'"), {}),
    "a condition that is a flag": (state("condition: 'true'"), PLAIN),
}


def by_name(values):
    return {name: own for (_, name), own in values.items()}


@pytest.mark.parametrize(("files", "expected"), (CASES | LATER).values(), ids=CASES | LATER)
def test_the_values_of_each_release(tmp_path, monkeypatch, files, expected):
    monkeypatch.chdir(tmp_path)
    values, gaps = ours(resolve(tmp_path, ECHO | files), "default", ["default"])
    if expected is REFUSED:
        assert {gap.broken for gap in gaps} == {True}
    else:
        assert (by_name(values), gaps) == (expected, [])


@needs("helmfile")
@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_helmfile_agrees(tmp_path, files, expected):
    values, error = helmfiles(write(tmp_path, ECHO | files), "default")
    assert (values and by_name(values)) == expected, error
