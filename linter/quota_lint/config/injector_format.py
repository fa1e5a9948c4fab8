"""The rules of an injector definition that its JSON Schema does not state."""

from quota_lint.config.fields import check_paths
from quota_lint.config.loading import config_quantity
from quota_lint.model.errors import InputError
from quota_lint.model.pods import SIDES
from quota_lint.model.values import Map


def check_injector(definition: Map) -> None:
    settings = definition.map("settings")
    if not (settings or "marks" in definition or "reader" in definition):
        raise InputError("an injector needs `marks` or `settings`, to tell where it runs", definition.origin("name"))
    for setting in settings.values():
        check_paths(setting, ["where"])
    for entry in definition["injects"]:
        if not (entry.get("containers") or "uncounted" in entry):
            raise InputError("this entry adds nothing; give it `containers` or `uncounted`", entry.origin())
        names = ["namespace", *settings, *(["source"] if "source" in entry else [])]
        check_paths(entry, ["when", "unless"], names)
        check_paths(entry.map("source"), ["where"])
        for container in entry.maps("containers"):
            _check_container(container, names)


def _check_container(container: Map, names: list[str]) -> None:
    if ("name" in container) == ("from" in container):
        raise InputError("a container needs either `name` or `from`", container.origin())
    check_paths(container, ["when", "unless", "from", "sidecar", "resources", *SIDES], names)
    for amounts in (container.map("default", side) for side in SIDES):
        for name, amount in amounts.items():
            if isinstance(amount, dict | list):
                check_paths(amounts, [name], names)
            else:
                config_quantity(amounts, name)
