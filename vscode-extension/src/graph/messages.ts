// What the graph's panel and its webview say to each other.
import type { ControlFlow } from "../protocol";

export type ToWebview = { graph: ControlFlow; cursorLine: number } | { notice: string };

export type FromWebview = { kind: "ready" } | { kind: "jump"; line: number };
