"""The layout of a paper's dependency graph, with premises to the left of what rests on them."""

from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from textwrap import wrap

from grandalf import graphs, layouts

from verify.report.entries import Entry
from verify.report.findings import Findings
from verify.verdict import Verdict

BOX_WIDTH, BOX_HEIGHT = 128, 34
MAX_WHOLE, MAX_BOXES = 20, 300
_COLUMN, _ROW, _MARGIN = 174, 42, 6
_TRIES, _FEW_BOXES = 12, 60
_DOUBTFUL = Verdict.REFUTED, Verdict.UNDECIDED

Point = tuple[float, float]


@dataclass
class Graph:
    whole: bool
    """False if only main results and doubtful claims are drawn."""
    boxes: list[tuple[Entry, Point]] = field(default_factory=list)
    arrows: list[tuple[Entry, Entry, str]] = field(default_factory=list)
    """The premise, what rests on it, and an SVG path between them."""
    width: float = 0
    height: float = 0
    steepness: float = 0
    """How steep the arrows are, in all. Steep ones cross, and are hard to follow."""


class _Edge(graphs.Edge):
    """The library keeps edges in sets, whose order would otherwise differ from run to run."""

    def __hash__(self) -> int:
        return hash(self.data)


def lay_out(findings: Findings) -> Graph:
    premises = findings.premises
    linked = {name for name in premises if premises[name]}.union(*premises.values())
    whole = len(linked) <= MAX_WHOLE
    used = set().union(*premises.values())

    def matters(entry: Entry) -> bool:
        doubtful = entry.verdict in _DOUBTFUL and (bool(entry.labels) or entry.id in used)
        return whole or entry.main or doubtful

    shown = [e for e in findings.entries if e.id in linked and matters(e)][:MAX_BOXES]
    # The layout depends on the order of the boxes, so a few orders compete.
    tries = _TRIES if len(shown) <= _FEW_BOXES else 1
    orders = (Random(seed).sample(shown, len(shown)) for seed in range(tries))
    drawings = (_drawn(order, findings.all_premises, whole) for order in orders)
    return min(drawings, key=lambda graph: graph.steepness)


def _drawn(shown: list[Entry], all_premises: dict[str, set[str]], whole: bool) -> Graph:
    graph, boxes = Graph(whole), [graphs.Vertex(entry) for entry in shown]
    for box in boxes:
        box.view = layouts.VertexViewer(w=BOX_HEIGHT, h=BOX_WIDTH)  # the library draws downwards
    edges = [_Edge(boxes[i], boxes[j], data=(i, j)) for i, j in _direct_edges(shown, all_premises)]
    parts = [part for part in graphs.Graph(boxes, edges).C if part.order() > 1]
    for part in sorted(parts, key=lambda part: -part.order()):
        layout = layouts.SugiyamaLayout(part)
        layout.xspace, layout.dw = _ROW - BOX_HEIGHT, BOX_HEIGHT // 3
        layout.init_all(inverted_edges=[], optimize=True)
        layout.draw()
        layers = [layer for layer in layout.layers if layer]
        top = graph.height + _MARGIN - min(layer[0].view.xy[0] for layer in layers)
        at = {
            vertex: (_MARGIN + _COLUMN * column, top + vertex.view.xy[0])
            for column, layer in enumerate(layers)
            for vertex in layer
        }
        graph.boxes += [(box.data, at[box]) for box in part.V()]
        for edge in part.E():
            bends = layout.ctrls.get(edge, {}).values()
            corners: list[Point] = sorted({at[vertex] for vertex in (*edge.v, *bends)})
            graph.arrows.append((edge.v[0].data, edge.v[1].data, _path(corners)))
            graph.steepness += sum((y1 - y0) ** 2 for (_, y0), (_, y1) in pairwise(corners))
        graph.width = max(graph.width, max(x for x, _ in at.values()) + BOX_WIDTH + _MARGIN)
        graph.height = max(y for _, y in at.values()) + _ROW
    return graph


def box_lines(name: str) -> list[str]:
    return wrap(name, 17, max_lines=2, placeholder="\u2026")


def _direct_edges(shown: list[Entry], all_premises: dict[str, set[str]]) -> list[tuple[int, int]]:
    """The edges that no longer path implies. A box is its position in `shown`."""
    edges = []
    for end, entry in enumerate(shown):
        under = {i: e.id for i, e in enumerate(shown) if e.id in all_premises[entry.id]}
        indirect = set().union(*(all_premises[name] for name in under.values()))
        edges += [(start, end) for start, name in under.items() if name not in indirect]
    return edges


def _path(corners: list[Point]) -> str:
    """An arrow's SVG path, from the right side of one box to the left side of another."""
    points = [(x, y + BOX_HEIGHT / 2) for x, y in corners]
    path = f"M{points[0][0] + BOX_WIDTH:g} {points[0][1]:g}"
    for (x0, y0), (x1, y1) in pairwise(points):
        middle = (x0 + BOX_WIDTH + x1) / 2 - 3
        path += f"H{x0 + BOX_WIDTH:g}C{middle:g} {y0:g} {middle:g} {y1:g} {x1 - 7:g} {y1:g}h6"
    return path
