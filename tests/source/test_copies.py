"""Documents with the same text are parsed once. Each must still be its own."""

import pytest

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Place
from quota_lint.source.documents import Document
from quota_lint.source.scalars import Dialect


def twins(text):
    return Document("dev.yaml", text, 1, Dialect.KUBECTL), Document("prod.yaml", text, 11, Dialect.KUBECTL)


def test_each_copy_is_blamed_on_its_own_file_and_lines():
    dev, prod = (document.value for document in twins("pods:\n  - limits:\n      cpu: 1\n"))
    assert dev == prod == {"pods": [{"limits": {"cpu": 1}}]}
    assert dev["pods"][0]["limits"].origin("cpu").place == Place("dev.yaml", 3, 7, 13)
    assert prod["pods"][0]["limits"].origin("cpu").place == Place("prod.yaml", 13, 7, 13)
    assert prod["pods"].origin(0).path == "prod.yaml"


@pytest.mark.parametrize("text", ["base: &base\n  cpu: 1\napp:\n  <<: *base\n", "app:\n  <<: {cpu: 1}\n"])
def test_a_merged_key_is_blamed_where_it_is_written_in_each_copy(text):
    places = [str(document.value["app"].origin("cpu").place) for document in twins(text)]
    assert places == ["dev.yaml:2", "prod.yaml:12"]


def test_a_syntax_error_is_raised_for_each_copy():
    for document, line in zip(twins("a: 1\nb: c: d\n"), (2, 12), strict=True):
        with pytest.raises(InputError) as raised:
            document.check_syntax()
        assert raised.value.origin.place[:2] == (document.path, line)


def test_the_same_text_is_read_afresh_in_another_dialect():
    assert [Document("f", "on: yes\n", 1, dialect).value for dialect in Dialect] == [{"true": True}, {"on": "yes"}]


def test_an_entry_is_located_again_after_many_other_documents():
    roots = [Document("f", f"a: {number}\nb: 2\n", 1, Dialect.KUBECTL).value for number in range(1000)]
    for key, line in (("a", 1), ("b", 2)):
        assert {root.origin(key).place.line for root in roots} == {line}
