"""Which of a chart's hooks run, and in what turns."""

from contextlib import suppress

from quota_lint.model.errors import InputError
from quota_lint.model.hooks import HOOK_KINDS, Hook
from quota_lint.model.objects import Object
from quota_lint.render.helm.release import Release
from quota_lint.render.rendered import Rendered

_ANNOTATION = "helm.sh/hook"


def events_of(one: Object) -> frozenset[str]:
    """The events at which an object is applied; none unless it is a hook."""
    with suppress(InputError):  # the stage that reads the object reports that
        if one.may_mention(_ANNOTATION) and (text := one.annotations.text(_ANNOTATION)):
            return frozenset(event.strip() for event in text.lower().split(","))
    return frozenset()


def with_hooks_in_turn(rendered: Rendered, release: Release) -> Rendered:
    """A render whose hooks run one at a time, as in Helm. Call it last, since an edited object is no Hook."""
    if not release.installed:
        return rendered
    sequence = release.namespace, release.name
    objects = [
        Hook(one, sequence, [step]) if one.group_kind in HOOK_KINDS and events_of(one) else one
        for step, one in enumerate(rendered.objects)
    ]
    return Rendered(objects, rendered.gaps)
