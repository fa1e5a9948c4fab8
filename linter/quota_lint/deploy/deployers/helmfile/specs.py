"""Completes the spec of a release: what it inherits, its templates, and whether it is installed."""

import re
from typing import Any

from quota_lint.deploy.deployers.helmfile.state import StateFile, combined, entries_of, map_of
from quota_lint.deploy.deployers.helmfile.templates import StateTemplates
from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.gotemplate.values import StringMap, Struct
from quota_lint.source.scalars import WORDS, Dialect, as_text

_IDENTITY = ("name", "chart", "namespace", "version")
_MAY_BE_EXCEPTED = ("labels", "secrets", "set", "setString", "setTemplate", "values", "valuesTemplate")
# helmfile shares these between a template and its releases, so one that sets them does so for those after it.
_WRITTEN_BACK = ("installed", "installedTemplate", "missingFileHandler")
_ROUNDS = 6  # in which the fields of a release may refer to each other
_SELECTOR = re.compile(r"([\w./+-]+)(!?=)([\w./+-]+)")


def text_of(holder: Map, key: str) -> str:
    """A field that helmfile reads as text, whichever scalar it is: `version: 1.10` is not 1.1."""
    value = holder.get(key)
    if isinstance(value, bool):
        return as_text(value)
    return holder.origin(key).written.text or as_text(value) if isinstance(value, int | float) else holder.text(key)


def inherited(release: Map, state: StateFile, templates: StateTemplates) -> Map:
    """A release, merged over the release templates that it inherits."""
    defaults = state.spec.get("defaultInherit") or []
    named = [each.text("template") for each in _inherits(release)]
    origin = state.spec.origin("defaultInherit")
    first = [name for name in (defaults if isinstance(defaults, list) else [defaults]) if name not in named]
    known = map_of(state.spec, "templates", templates.files)
    chain: list[str] = []  # the templates, in the order in which they are applied
    count = 0

    def merged(spec: Map, inherits: list[Map], path: tuple[str, ...]) -> Map:
        nonlocal count
        result = Map.of(spec.origin())
        for each in inherits:
            name, count = templates.files.unknowns.known(each.text("template")), count + 1
            if name in path or name not in known:
                problem = "inherits from itself" if name in path else "is not defined"
                raise InputError(f"the release template {name} {problem}", each.origin("template"))
            if count > limits.INCLUDE_DEPTH:
                raise LimitError(f"it inherits more than the limit of {limits.INCLUDE_DEPTH} templates", each.origin())
            template = state.changed_templates.get(name) or map_of(known, name, templates.files)
            template = merged(template, _inherits(template), (*path, name))
            chain.append(name)
            for key in each.texts("except"):
                if key not in _MAY_BE_EXCEPTED:
                    raise InputError(f"`{key}` cannot be left out of a template", each.origin("except"))
                template.pop(key, None)
            result = combined(result, template)
        return combined(result, spec)

    spec = merged(release, [*(Map.of(origin, {"template": name}) for name in first), *_inherits(release)], ())
    for key in _WRITTEN_BACK:
        if owner := next((name for name in chain if known.map(name).get(key) is not None), None):
            template = state.changed_templates.get(owner) or known.map(owner)
            state.changed_templates[owner] = template.fork().put(key, spec[key], spec.origin(key))
    return spec


def _inherits(spec: Map) -> list[Map]:
    return [spec["inherit"]] if isinstance(spec.get("inherit"), Map) else spec.maps("inherit")


def for_release(templates: StateTemplates, spec: Map, state: StateFile) -> StateTemplates:
    """The means to render templates that also see a release."""
    name, chart, namespace, version = (text_of(spec, key) for key in _IDENTITY)
    context = spec.text("kubeContext") or map_of(state.spec, "helmDefaults", templates.files).text("kubeContext")
    own = Struct(Name=name, Chart=chart, Namespace=namespace, ChartVersion=version, KubeContext=context)
    own["Labels"] = _labels(spec)
    overrides = {key[0].upper() + key[1:]: text_of(state.spec, key) for key in ("kubeContext", "namespace", "chart")}
    return templates._replace(data=Struct(templates.data, Release=own, **overrides))


def _labels(spec: Map) -> StringMap:
    labels = spec.get("labels")
    return StringMap({key: text_of(labels, key) for key in labels} if isinstance(labels, Map) else {})


def with_identity(spec: Map, state: StateFile, templates: StateTemplates) -> Map:
    """A spec whose name, chart, namespace, version and labels are filled in. Each may refer to the others."""
    spec = combined(spec, Map.of(spec.origin(), {"labels": state.spec.get("commonLabels")}))
    keys = [key for key in (*_IDENTITY, "labels") if "{{" in str(spec.get(key))]
    filled = spec
    for _ in range(_ROUNDS):
        seeing, previous, filled = for_release(templates, filled, state), filled, spec.fork()
        for key in keys:
            value = _filled(spec[key], spec.origin(key), seeing, state.folder)
            filled[key] = value.strip() if isinstance(value, str) else value
        if filled == previous or any(templates.files.unknowns.gaps_in([filled[key] for key in keys])):
            break
    else:
        raise InputError("the templates of this release refer to each other without end", spec.origin())
    return filled


def overridden(spec: Map, state: StateFile) -> Map:
    """A spec with what its state file sets for every release. Only values files see this."""
    result = spec.fork()
    for key in ("namespace", "chart", "kubeContext"):
        if state.spec.get(key):
            result.put(key, state.spec[key], state.spec.origin(key))
    return result


def with_values(spec: Map, templates: StateTemplates, folder: str) -> Map:
    """A spec whose `valuesTemplate` and `setTemplate`, and the names of whose files, are filled in."""
    result = spec.fork()
    for key, template_key in (("values", "valuesTemplate"), ("set", "setTemplate"), ("secrets", "")):
        entries = [(_filled(entry, at, templates, folder), at) for entry, at in entries_of(spec, template_key)]
        for entry, origin in entries_of(spec, key):
            entries.append((templates.text(entry, folder, origin) if isinstance(entry, str) else entry, origin))
        result.put(key, Seq.of(spec.origin(key)).holding(entries), spec.origin(key))
    return result


def _filled(value: Any, origin: Origin, templates: StateTemplates, folder: str) -> Any:
    if isinstance(value, Seq):
        return value.holding((_filled(item, at, templates, folder), at) for item, at in value.entries())
    if not isinstance(value, Map):
        return templates.text(value, folder, origin) if isinstance(value, str) else value
    result = Map.of(value.origin())
    for key, inner in value.items():
        at = value.origin(key)
        is_template = isinstance(inner, str) and "{{" in inner
        new = _filled(inner, at, templates, folder)
        result.put(templates.text(key, folder, at), new, Map.of(at).origin() if is_template else at)
    return result


def is_installed(spec: Map, templates: StateTemplates, folder: str) -> bool:
    """What `condition` and `installed` say. Raises OutOfReachError if that is not known."""
    known = templates.files.unknowns.known

    def filled(key: str) -> str:
        return str(known(templates.text(text_of(spec, key), folder, spec.origin(key)))).strip()

    key = "conditionTemplate" if spec.get("conditionTemplate") is not None else "condition"
    condition = filled(key) if key != "condition" else known(text_of(spec, key))
    if condition and not _holds(condition, spec.origin(key), templates):
        return False
    key = "installedTemplate" if spec.get("installedTemplate") is not None else "installed"
    if spec.get(key) is None:
        return True
    word = filled(key) if key != "installed" else known(text_of(spec, key))
    if word not in WORDS[Dialect.KUBECTL]:
        raise InputError(f"{key} must give true or false", spec.origin(key))
    return bool(WORDS[Dialect.KUBECTL][word])


def _holds(condition: str, origin: Origin, templates: StateTemplates) -> bool:
    if condition in ("true", "false"):
        return condition == "true"
    *keys, last = condition.split(".")
    if last != "enabled":
        raise InputError("a condition must end in `.enabled`", origin)
    unknowns, value = templates.files.unknowns, templates.data["Values"]
    for key in (*keys, last):
        if not isinstance(value, dict):
            unknowns.known(value)
            raise InputError(f"the environment's values have no map `{'.'.join(keys)}`", origin)
        value = value.get(key, templates.unread and unknowns.standing_for(templates.unread))
    return unknowns.known(value) is True


def is_selected(spec: Map, selectors: Seq, templates: StateTemplates) -> bool:
    """Whether a release matches any selector of the helmfile above, if that has some."""
    if not selectors:
        return True
    known = templates.files.unknowns.known
    labels = {key: text_of(spec, key) for key in ("name", "namespace")}
    labels = _labels(spec) | labels | {"chart": text_of(spec, "chart").rpartition("/")[2]}
    for selector, origin in selectors.entries():
        terms = [_SELECTOR.fullmatch(term.strip()) for term in str(known(selector)).split(",")]
        if not all(terms):
            raise InputError("a selector must be of the form `key=value,key!=value`", origin)
        if all((known(labels.get(term[1])) == term[3]) == (term[2] == "=") for term in terms if term):
            return True
    return False
