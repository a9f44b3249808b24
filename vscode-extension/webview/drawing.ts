// Lays a function's blocks out with dagre and draws them.
import { Graph, layout } from "@dagrejs/dagre";
import type { Block, ControlFlow, Edge } from "../src/protocol";
import { svg } from "./svg";

const MAX_ROWS = 7;
const MAX_COLUMNS = 40;
const ROW_HEIGHT = 16;
const TITLE_HEIGHT = 22;
const PADDING = 8;

interface Point {
  x: number;
  y: number;
}

interface Box extends Point {
  width: number;
  height: number;
}

export function drawGraph({ blocks, edges }: ControlFlow): SVGSVGElement {
  const graph = new Graph({ multigraph: true }).setGraph({
    nodesep: 24,
    ranksep: 36,
    marginx: 16,
    marginy: 16,
  });
  const columnWidth = measureColumn();
  for (const block of blocks) {
    const rows = rowsOf(block);
    const columns = Math.max(block.name.length + 2, ...rows.map((row) => row.length));
    graph.setNode(block.name, {
      width: columns * columnWidth + 2 * PADDING,
      height: TITLE_HEIGHT + (rows.length ? rows.length * ROW_HEIGHT + PADDING : 0),
    });
  }
  for (const { source, target, kind } of edges) {
    const label = kind === "then" || kind === "else" ? { width: 32, height: 12, labelpos: "c" } : {};
    graph.setEdge(source, target, label, kind);
  }
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const arrow = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 6,
    markerHeight: 6,
    orient: "auto",
  };
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    svg("marker", arrow, svg("path", { d: "M0 0L8 4L0 8z" })),
    ...edges.map((edge) => drawEdge(edge, graph.edge(edge.source, edge.target, edge.kind))),
    ...blocks.map((block) => drawBlock(block, graph.node(block.name))),
  );
}

function measureColumn(): number {
  const context = new OffscreenCanvas(0, 0).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  context.font = `${fontSize} ${fontFamily}`;
  return context.measureText("0").width;
}

/** A long block keeps its start and its last instruction, which may be a jump. */
function rowsOf({ instructions }: Block): string[] {
  const head = MAX_ROWS - 2;
  const rows =
    instructions.length <= MAX_ROWS
      ? instructions
      : [
          ...instructions.slice(0, head),
          `… ${instructions.length - head - 1} more`,
          ...instructions.slice(-1),
        ];
  return rows.map((row) => (row.length > MAX_COLUMNS ? `${row.slice(0, MAX_COLUMNS - 1)}…` : row));
}

function drawBlock(block: Block, { x, y, width, height }: Box): SVGElement {
  return svg(
    "g",
    {
      class: "block",
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      role: "button",
      tabindex: 0,
      "aria-label": block.name,
      "data-line": block.line,
    },
    svg("title", {}, block.instructions.join("\n")),
    svg("rect", { class: "body", width, height, rx: 4 }),
    svg("rect", { class: "band", width, height: TITLE_HEIGHT, rx: 4 }),
    svg("text", { class: "name", x: PADDING, y: 15 }, block.name),
    ...rowsOf(block).map((row, index) =>
      svg("text", { x: PADDING, y: TITLE_HEIGHT + (index + 1) * ROW_HEIGHT }, row),
    ),
  );
}

function drawEdge({ kind }: Edge, { points, x, y }: Partial<Point> & { points: Point[] }): SVGElement {
  const label = x === undefined || y === undefined ? [] : [svg("text", { x, y }, kind)];
  return svg(
    "g",
    { class: `edge ${kind}` },
    svg("path", { d: curve(points), "marker-end": "url(#arrow)" }),
    ...label,
  );
}

/** Rounds each corner of a polyline, from the middle of one segment to the middle of the next. */
function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const [previous, next] = [points[index - 1], points[index + 1]];
      if (!previous) return `M${x} ${y}`;
      if (!next) return `L${x} ${y}`;
      return `L${(previous.x + x) / 2} ${(previous.y + y) / 2}Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
    })
    .join("");
}
