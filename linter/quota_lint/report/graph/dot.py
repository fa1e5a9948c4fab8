"""The graph for Graphviz."""

from textwrap import wrap

from quota_lint.model.graph import Node, Relation
from quota_lint.report.escaping import printable
from quota_lint.report.graph.diagram import Diagram

_STYLES = {Relation.CONSTRAINS: "bold", Relation.REFERS_TO: "dashed", Relation.SETS: "dashed"}
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_LINE = 60
_DEFAULTS = (
    'graph [rankdir=LR, fontname="sans-serif", fontsize=11, color=gray60, style=rounded]',
    'node [shape=box, fontname="sans-serif", fontsize=11]',
    'edge [fontname="sans-serif", fontsize=9, color=gray40]',
)


def render(diagram: Diagram) -> str:
    ids = diagram.ids
    lines = [*_DEFAULTS, *(_node(diagram, node) for node in ids)]
    for number, box in enumerate(diagram.boxes(), 1):
        label = _label(box.title, *wrap(box.note, _LINE))
        lines.append(f"subgraph cluster_{number} {{ label={label}; {' '.join(ids[node] for node in box.nodes)} }}")
    lines += [
        f'{ids[source]} -> {ids[target]} [label="{relation}", style={_STYLES.get(relation, "solid")}]'
        for source, relation, target in diagram.links
    ]
    return "\n  ".join(["digraph {", *lines]) + "\n}\n"


def _node(diagram: Diagram, node: Node) -> str:
    is_object = node.cluster or node in diagram.objects
    shape = ", shape=hexagon" if node.kind == "cluster" else ", style=rounded" if is_object else ""
    return f"{diagram.ids[node]} [label={_label(node.kind, diagram.name(node))}{shape}]"


def _label(*lines: str) -> str:
    return '"' + "\\n".join(printable(line).translate(_ESCAPES) for line in lines) + '"'
