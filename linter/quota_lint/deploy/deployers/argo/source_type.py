"""Whether Argo CD reads a source as a chart, an overlay or a plain folder, or hands it to a plugin."""

from quota_lint.deploy.discovery.includes import CHART_FILE
from quota_lint.model.errors import InputError
from quota_lint.model.values import Map
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.source.tree import Tree, join

# Argo CD drops a block of options that sets nothing, or nothing but these.
_MODIFIERS = frozenset(
    {
        "forceCommonLabels",
        "forceCommonAnnotations",
        "commonAnnotationsEnvsubst",
        "labelWithoutSelector",
        "labelIncludeTemplates",
    }
)


def _stated_types(source: Map) -> list[str]:
    """The blocks of options that a source has, each of which states its type."""
    blocks = [key for key in ("helm", "kustomize", "directory") if key in source and _sets_something(source.map(key))]
    return ["plugin", *blocks] if source.get("plugin") is not None else blocks


def _sets_something(options: Map) -> bool:
    return any(
        _sets_something(options.map(key)) if key == "jsonnet" else value
        for key, value in options.items()
        if key not in _MODIFIERS
    )


def source_type(source: Map, tree: Tree, folder: str) -> tuple[str, InputError | None]:
    """The key of the options that apply. If Argo CD would refuse the source: the likeliest key, and the reason."""
    fits = {
        "kustomize": bool(find_kustomization(tree, folder)),
        "helm": tree.is_file(join(folder, CHART_FILE)),
        "directory": True,
    }
    stated = _stated_types(source)
    chosen = next(key for key in (*stated, *fits) if fits.get(key, True))
    if len(stated) > 1:
        message = f"a source has one type, and this one has options for {' and '.join(stated)}"
        return chosen, InputError(message, source.origin(stated[-1]))
    if stated and chosen != stated[0]:
        lacked = CHART_FILE if stated == ["helm"] else "kustomization"
        message = f"this source has {stated[0]} options, and {folder} has no {lacked}"
        return chosen, InputError(message, source.origin(stated[0]))
    return chosen, None
