"""The graph for Mermaid, which GitHub and GitLab draw in Markdown."""

from quota_lint.model.graph import Node, Relation
from quota_lint.model.regex import regex
from quota_lint.report.escaping import printable
from quota_lint.report.graph.diagram import Diagram

_MOST_EDGES = 500  # Mermaid's default limits, past which it draws nothing
_MOST_CHARACTERS = 50_000

_ARROWS = {Relation.CONSTRAINS: "==>", Relation.REFERS_TO: "-.->", Relation.SETS: "-.->"}
# Labels are read for HTML, Markdown, entities, formulas, icons and directives, so only what is surely plain stays.
# `direction TB` is a statement even between quotes.
_ACTIVE = regex(r"[^A-Za-z0-9 .,/-]|(?<=direction) ")


def render(diagram: Diagram) -> str:
    ids, boxes = diagram.ids, diagram.boxes()
    boxed = {node for box in boxes for node in box.nodes}
    lines = [_node(diagram, node) for node in ids if node not in boxed]
    for number, box in enumerate(boxes, 1):
        lines.append(f'subgraph box{number} ["{_text(box.title)}"]')
        lines += [f"  {_node(diagram, node)}" for node in box.nodes]
        lines += [f'  note{number}>"{_text(box.note)}"]'] * bool(box.note)
        lines.append("end")
    lines += [
        f"{ids[source]} {_ARROWS.get(relation, '-->')}|{relation}| {ids[target]}"
        for source, relation, target in diagram.links
    ]
    return "\n  ".join(["flowchart LR", *lines]) + "\n"


def is_too_big(diagram: Diagram, text: str) -> bool:
    return len(diagram.links) > _MOST_EDGES or len(text) > _MOST_CHARACTERS


def _node(diagram: Diagram, node: Node) -> str:
    label = f'"{_text(node.kind)} {_text(diagram.name(node))}"'
    shape = "{{%s}}" if node.kind == "cluster" else "(%s)" if node.cluster or node in diagram.objects else "[%s]"
    return diagram.ids[node] + shape % label


def _text(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"#{ord(found[0])};", printable(text))
