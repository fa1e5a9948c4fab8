from quota_lint.deploy.deployers.fields import Fields
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map

TABLE = Fields("path", "interval", {"plugin": "which is never run"}, sources=Fields("url"))


def messages(**spec):
    return [gap.message for gap in TABLE.gaps(Map.of(Origin.at(Place("app.yaml")), spec), "App web")]


def test_listed_and_unset_fields_leave_no_gap():
    assert messages(path={"any": 1}, interval="1m", sources=[{"url": "x"}, "stray"], plugin={}, novel=None) == []


def test_unfollowed_field_gives_its_reason():
    assert messages(plugin=False) == []
    assert messages(plugin={"name": "x"}) == ["App web sets plugin, which is never run"]


def test_neither_sort_of_field_is_taken_to_hide_defaults():
    spec = Map.of(Origin.at(Place("app.yaml")), {"plugin": 1, "novel": 1})
    assert [gap.hides_defaults for gap in TABLE.gaps(spec, "App web")] == [False, False]


def test_unknown_field_is_a_gap_at_any_depth():
    assert messages(novel=0, sources=[{"depth": 1}], intervall="1m") == [
        "App web sets novel, which is not a known field",
        "App web sets sources.depth, which is not a known field",
        "App web sets intervall, which is not a known field; did you mean `interval`?",
    ]
