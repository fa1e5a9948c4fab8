"""Filters, addresses and the keyboard, in Chromium."""

import pytest

from fleets import overlay, quota
from pages import NAMES, SHOP, capped, commit, web
from support import needs, write

pytestmark = needs("chromium")

TITLE = ("h1", "element.firstChild.data")


@pytest.fixture
def services(page):
    """Every namespace has `service` in the name of its cluster, and those that are fullest only there."""
    replicas = {"db": 4, "mail": 3, "service-desk": 2, "web-service": 1, "db-backup": 1}
    text = "".join(quota(namespace=name) + web("main", name, number) for name, number in replicas.items())
    return page({"services/kustomization.yaml": overlay("all.yaml"), "services/all.yaml": text})


def test_filters_narrow_the_list_and_the_findings(showcase):
    browser = showcase()
    browser.press("/", *"orders-db")
    assert browser.each(NAMES) == ["shop", "shop"]
    assert browser.each(".finding h3") == ["warning quota-pressure"]
    browser.choose("#cluster", "clusters/staging")
    assert browser.each("#count") == ["1 of 8 namespaces"]
    assert browser.each(".finding") == []
    browser.choose("#state", "short")
    assert browser.each("#rows a, .divider") == ["No namespace matches the filters."]


def test_names_match_first(services):
    services.press("/", *"service")
    divider = "3 more by cluster, workload or finding"
    assert services.each(f"{NAMES}, .divider") == ["service-desk", "web-service", divider, "db", "mail", "db-backup"]
    services.press("Enter")
    assert services.each(*TITLE) == ["Overview"]
    assert services.each(".row:focus b") == ["service-desk"]


@pytest.mark.parametrize(("typed", "opened"), [("desk", "service-desk"), ("db", "db"), ("services mail", "mail")])
def test_enter_opens_a_single_match(services, typed, opened):
    services.press("/", *typed, "Enter")
    assert services.each(*TITLE) == [opened]
    assert services.evaluate("document.activeElement.tagName") == "MAIN"


def test_enter_moves_the_focus_to_the_namespace_and_escape_brings_it_back(showcase):
    browser = showcase()
    browser.press("/", "ArrowDown", "ArrowDown", "ArrowDown")
    for _ in range(2):  # the second time, it is open already
        browser.press("Enter")
        assert browser.evaluate("[location.hash, document.activeElement.tagName]") == [SHOP, "MAIN"]
        browser.press("Escape")
        assert browser.each("[aria-current=page]:focus b") == browser.each(*TITLE) == ["shop"]


def test_filters_survive_a_reload_and_come_back_with_back(showcase):
    browser = showcase()
    controls = ("search > *", "element.value")
    browser.press("/", *"s")
    browser.choose("#state", "short")
    browser.click("#rows a")
    browser.choose("#cluster", "clusters/staging")
    browser.reload()
    assert browser.each(*controls) == ["s", "clusters/staging", "short"]
    assert browser.each(NAMES) == browser.each(*TITLE) == ["search"]
    browser.back()
    assert browser.each(*controls) == ["s", "", "short"]
    assert (browser.each(NAMES), browser.each(*TITLE)) == (["search", "shop"], ["Overview"])


@pytest.mark.parametrize(
    ("fragment", "notice"),
    [
        ("#cluster=old&namespace=ci", "This report has no namespace “ci” in “old”. It has ci (clusters/production)."),
        ("#state=changed", "This report has no filter “changed”, so that is ignored."),
        ("#in=old", "This report has no cluster “old”, so that is ignored."),
        ("#%", "This report has nothing at that address."),
    ],
)
def test_an_unknown_address_is_named(showcase, fragment, notice):
    browser = showcase(fragment=fragment, width=390)
    assert browser.each("[role=alert]", "element.checkVisibility() && element.textContent") == [notice]
    assert len(browser.each(NAMES)) == 8


@needs("git")
def test_changed_namespaces_are_marked_and_linked_even_if_deleted(page, tmp_path):
    idle = quota(namespace="idle")
    commit(write(tmp_path, {"quota.yaml": quota() + idle + quota(namespace="old"), "web.yaml": web(replicas=2)}))
    browser = page({"quota.yaml": quota() + idle, "web.yaml": web(replicas=7)}, "--since", "HEAD")
    assert "2 quotas affected" in browser.each("header p")[0]
    browser.choose("#state", "changed")
    assert browser.each(f"{NAMES}, #rows .changed") == ["shop", "changed", "old", "quota removed"]
    assert browser.each(".delta td") == ["2 → 7", "2 → 7", "5", "0", "0", "5 → none"]
    browser.click(".delta a")
    assert browser.each(*TITLE) == ["shop"]
    assert browser.each(".over") == ["2 → 7"]


@needs("git")
@pytest.mark.parametrize(
    ("now", "shown", "cap"), [("67904Mi", "50.32Gi → 66.32Gi", "52Gi"), ("51521Mi", "51520Mi → 51521Mi", "53248Mi")]
)
def test_a_change_is_in_one_unit_unless_that_hides_it(page, tmp_path, now, shown, cap):
    commit(write(tmp_path, {"all.yaml": capped(memory="52Gi") + web(memory="51520Mi")}))
    browser = page({"all.yaml": capped(memory="52Gi") + web(memory=now)}, "--since", "HEAD")
    assert browser.each(".delta td") == [shown, shown, cap]
