"""The graph for programs."""

from quota_lint.model.graph import Node
from quota_lint.report.graph.diagram import Diagram
from quota_lint.report.json import dumps


def render(diagram: Diagram) -> str:
    ids = diagram.ids
    return dumps(
        {
            "nodes": [_node(diagram, node) for node in ids],
            "edges": [
                {"source": ids[source], "relation": relation, "target": ids[target]}
                for source, relation, target in diagram.links
            ],
            "inferred": [
                {"cluster": meeting.cluster, "namespace": meeting.namespace, "reason": meeting.inferred}
                for meeting in diagram.meetings
                if meeting.inferred
            ],
        }
    )


def _node(diagram: Diagram, node: Node) -> dict[str, object]:
    described: dict[str, object] = {"id": diagram.ids[node], "kind": node.kind, "name": diagram.name(node)}
    if node.cluster:
        described |= {"cluster": node.cluster, "namespace": node.namespace}
    if one := diagram.objects.get(node):
        place = one.origin.place
        described |= {"path": diagram.project.shown(place.path), "line": place.line}
    return described
