"""The Jobs and Pods that a deployer runs in turn."""

from collections.abc import Hashable, Iterable

from quota_lint.model.objects import POD, GroupKind, Object

HOOK_KINDS: frozenset[GroupKind] = frozenset({("batch", "Job"), POD})  # a deployer waits for these to end


class Hook(Object):
    """An object that runs in some steps of a sequence. Each step of a sequence ends before the next one starts."""

    __slots__ = ("sequence", "steps")

    def __init__(self, one: Object, sequence: Hashable, steps: Iterable[Hashable]) -> None:
        super().__init__(one.api_version, one.kind, one.name, one.namespace, one.origin, lambda: one.body)
        self.sequence = sequence  # the release or Application that runs it
        self.steps = tuple(steps)
