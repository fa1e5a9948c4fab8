"""Several meetings as one drawing, whatever its format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from quota_lint.config.project import Project
from quota_lint.model.graph import PATH_KINDS, Node, Relation
from quota_lint.model.objects import Object
from quota_lint.report.graph.meetings import Meeting
from quota_lint.report.graph.routes import Link
from quota_lint.report.summary import where


class Box(NamedTuple):
    """The objects of one namespace."""

    title: str
    note: str
    nodes: list[Node]


class Diagram(NamedTuple):
    project: Project
    meetings: Sequence[Meeting]
    ids: dict[Node, str]
    links: list[Link]
    objects: dict[Node, Object]

    @classmethod
    def of(cls, meetings: Sequence[Meeting], project: Project) -> Diagram:
        links = list(dict.fromkeys(link for meeting in meetings for link in meeting.links))
        nodes = dict.fromkeys(end for link in links for end in (link.source, link.target))
        objects = {node: one for meeting in meetings for node, one in meeting.objects.items()}
        return cls(project, meetings, {node: f"n{number}" for number, node in enumerate(nodes, 1)}, links, objects)

    def boxes(self) -> list[Box]:
        return [box for meeting in self.meetings if (box := _box(meeting)).nodes]

    def name(self, node: Node) -> str:
        return shown_name(node, self.project)


def shown_name(node: Node, project: Project) -> str:
    return project.shown(node.name) if node.kind in PATH_KINDS and not node.cluster else node.name


def _box(meeting: Meeting) -> Box:
    if not meeting.cluster and not meeting.namespace:
        return Box("deployed nowhere", "", list(meeting.objects))
    defined = dict.fromkeys(link.target for link in meeting.links if link.relation is Relation.DEFINES)
    nodes = [node for node in defined if (node.cluster, node.namespace) == (meeting.cluster, meeting.namespace)]
    note = meeting.inferred and f"Assumed: {meeting.inferred}"
    return Box(where(meeting.cluster, meeting.namespace), note, nodes)
