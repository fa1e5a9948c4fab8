"""Turns the fields of a kustomization into steps, in the order in which Kustomize takes them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.values import Map
from quota_lint.render.kustomize.accumulator import Accumulator, Step
from quota_lint.render.kustomize.charts import add_releases, release_of
from quota_lint.render.kustomize.configurations import read_configuration, read_crd, with_defaults
from quota_lint.render.kustomize.fieldspecs import FieldSpecs
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.generators import generator_step
from quota_lint.render.kustomize.images import set_images
from quota_lint.render.kustomize.kustomization import entries_of
from quota_lint.render.kustomize.patches import json_patch_step, merge_patch_steps, patch_step
from quota_lint.render.kustomize.replacements import replacement_step
from quota_lint.render.kustomize.resource import SourceFile
from quota_lint.render.kustomize.transformers import Namespacer, add_affixes, add_labels, add_pairs, set_replicas


class Steps(list[Step]):
    def lose(self, gap: Gap) -> None:
        self.append(partial(Accumulator.lose, gap=gap))

    @contextmanager
    def entry(self) -> Iterator[None]:
        """Turns an entry that is out of reach into a Gap."""
        try:
            yield
        except OutOfReachError as error:
            self.lose(error.gap)

    def with_specs(self, section: str, step: Callable[[FieldSpecs, Accumulator], None]) -> None:
        self.append(lambda gathered: step(gathered.specs(section), gathered))


def add_configuration(steps: Steps, folder: Folder, kustomization: Map) -> None:
    added = []
    for field, read in (("configurations", read_configuration), ("crds", read_crd)):
        for reference, origin in entries_of(kustomization, field):
            with steps.entry():
                added.append(read(folder.settings(reference, origin)))
    origin = kustomization.origin("configurations")
    configuration = with_defaults(added, origin)
    steps.append(lambda gathered: gathered.configure(configuration, origin))


def add_generators(steps: Steps, folder: Folder, kustomization: Map) -> None:
    for field, kind in (("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")):
        for entry in kustomization.maps(field):
            with steps.entry():
                file = SourceFile(folder.reader, kustomization.origin().path, f"{kind}Generator")
                steps.append(generator_step(folder, kind, entry, kustomization.map("generatorOptions"), file))
    charts = []
    for chart in kustomization.maps("helmCharts"):
        with steps.entry():
            charts.append((chart, release_of(folder, chart, kustomization.map("helmGlobals"))))
    if charts:
        steps.append(partial(add_releases, charts, True))
    if kustomization.get(field := "helmChartInflationGenerator"):
        fix = "move it to helmCharts"
        steps.lose(Gap(Cause.UNSUPPORTED_FIELD, f"{field} is not supported", kustomization.origin(field), fix))


def add_transformers(steps: Steps, folder: Folder, kustomization: Map) -> None:
    if kustomization.get("patchesStrategicMerge"):
        steps += merge_patch_steps(folder, kustomization.seq("patchesStrategicMerge").entries())
    _add_each(steps, patch_step, folder, kustomization.maps("patches"))
    _add_metadata(steps, kustomization)
    _add_each(steps, json_patch_step, folder, kustomization.maps("patchesJson6902"))
    for entry in kustomization.maps("replicas"):
        steps.with_specs("replicas", partial(set_replicas, entry))
    if images := kustomization.maps("images") + kustomization.maps("imageTags"):
        steps.with_specs("images", partial(set_images, images))
    _add_each(steps, replacement_step, folder, kustomization.maps("replacements"))


def _add_each(steps: Steps, read: Callable[[Folder, Map], Step], folder: Folder, entries: list[Map]) -> None:
    for entry in entries:
        with steps.entry():
            steps.append(read(folder, entry))


def _add_metadata(steps: Steps, kustomization: Map) -> None:
    if namespace := kustomization.text("namespace"):
        origin = kustomization.origin("namespace")
        steps.with_specs("namespace", Namespacer(namespace, origin, Map.of(origin)).apply)
    if prefix := kustomization.text("namePrefix"):
        steps.with_specs("namePrefix", partial(add_affixes, prefix, ""))
    if suffix := kustomization.text("nameSuffix"):
        steps.with_specs("nameSuffix", partial(add_affixes, "", suffix))
    for entry in kustomization.maps("labels"):
        steps.append(partial(add_labels, entry, FieldSpecs.of(entry, "fields")))
    for field in ("commonLabels", "commonAnnotations"):
        if pairs := kustomization.get(field):
            steps.with_specs(field, partial(add_pairs, pairs))
