// Places a function's blocks in one column, in the text's order and indented as there, so that the
// picture fits a narrow panel at any size. Jumps run in lanes: backward on the left, forward on the right.
import type { Block, ControlFlow, Edge } from "../src/protocol";

export const ROW_HEIGHT = 16;
export const TITLE_HEIGHT = 22;
export const PADDING = 8;
const MAX_ROWS = 7;
const GAP = 24;
const MARGIN = 12;
const STEP = 16; // of a lane or a level of nesting, where there is room
const SHARE_FOR_STEPS = 0.4; // of the width, at most

export interface Box {
  block: Block;
  rows: string[];
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Route {
  kind: Edge["kind"];
  points: [x: number, y: number][];
}

export interface Layout {
  boxes: Box[];
  routes: Route[];
  height: number;
}

/** An edge between blocks, by their places in the column. */
interface Link {
  from: number;
  to: number;
  kind: Edge["kind"];
}

export function layOut({ blocks, edges }: ControlFlow, width: number): Layout {
  const places = new Map(blocks.map(({ name }, place) => [name, place]));
  const links = edges.map(({ source, target, kind }) => ({
    from: places.get(source) ?? 0,
    to: places.get(target) ?? 0,
    kind,
  }));
  const left = lanesFor(links.filter(({ from, to }) => to <= from));
  const right = lanesFor(links.filter(({ from, to }) => to > from + 1));
  const [leftLanes, rightLanes] = [largest(left.values()), largest(right.values())];
  const steps = leftLanes + rightLanes + largest(blocks.map(({ depth }) => depth));
  const step = Math.min(STEP, (width * SHARE_FOR_STEPS) / Math.max(1, steps));
  const [start, end] = [MARGIN + leftLanes * step, width - MARGIN - rightLanes * step];

  let y = MARGIN;
  const boxes = blocks.map((block) => {
    const rows = rowsOf(block);
    const x = start + block.depth * step;
    const height = TITLE_HEIGHT + (rows.length ? rows.length * ROW_HEIGHT + PADDING : 0);
    const box = { block, rows, x, y, width: end - x, height };
    y += height + GAP;
    return box;
  });

  const routes = links.map(({ from, to, kind }): Route => {
    const [source, target] = [boxes[from] as Box, boxes[to] as Box];
    if (to === from + 1) {
      const x = Math.max(source.x, target.x) + 2 * PADDING;
      return {
        kind,
        points: [
          [x, source.y + source.height],
          [x, target.y],
        ],
      };
    }
    const isBack = to <= from;
    const lane = isBack ? start - (left.get(to) ?? 0) * step : end + (right.get(to) ?? 0) * step;
    const [leaves, enters] = [source.y + source.height - 5, target.y + 6];
    return {
      kind,
      points: [
        [isBack ? source.x : end, leaves],
        [lane, leaves],
        [lane, enters],
        [isBack ? target.x : end, enters],
      ],
    };
  });
  return { boxes, routes, height: y };
}

/** A lane for each target, from 1. Jumps to one block share theirs, and a short jump lies inside a long one. */
function lanesFor(links: Link[]): Map<number, number> {
  // A block has two slots: edges enter at its top and leave at its bottom.
  const spans = new Map<number, [first: number, last: number]>();
  for (const { from, to } of links) {
    const [first, last] = spans.get(to) ?? [2 * to, 2 * to];
    spans.set(to, [Math.min(first, 2 * from + 1), Math.max(last, 2 * from + 1)]);
  }
  const taken = new Uint32Array(largest([...spans.values()].map(([, last]) => last + 1)));
  const shortestFirst = [...spans].sort(([, a], [, b]) => a[1] - a[0] - (b[1] - b[0]));
  return new Map(
    shortestFirst.map(([target, [first, last]]) => {
      const lane = largest(taken.subarray(first, last + 1)) + 1;
      taken.fill(lane, first, last + 1);
      return [target, lane];
    }),
  );
}

/** Math.max would take them all on the stack. */
function largest(numbers: Iterable<number>): number {
  let most = 0;
  for (const number of numbers) most = Math.max(most, number);
  return most;
}

/** A long block keeps its start and its last instruction, which may be a jump. */
function rowsOf({ instructions }: Block): string[] {
  if (instructions.length <= MAX_ROWS) return instructions;
  const head = instructions.slice(0, MAX_ROWS - 2);
  return [...head, `… ${instructions.length - head.length - 1} more`, ...instructions.slice(-1)];
}
