// The server's own requests. docs/protocol.md describes them.
import type { Location, TextEdit } from "vscode-languageclient";

export interface Cursor {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

export interface DumpRef {
  log: string;
  /** Its key, which names the same pass of the same shader after the log was written again. */
  dump: string;
}

export interface Choice {
  name: string;
  description: string;
}

export interface Targets {
  targets: Choice[];
  current: string | null;
  origin: "comment" | "setting" | "nirls.toml" | null;
  guess: string | null;
}

export interface Sides {
  before: string;
  after: string;
}

export interface Block {
  name: string;
  line: number;
  endLine: number;
  depth: number;
  instructions: string[];
}

export interface Edge {
  source: string;
  target: string;
  kind: "next" | "then" | "else" | "back";
}

export interface ControlFlow {
  function: string;
  blocks: Block[];
  edges: Edge[];
}

export interface Preview extends Sides {
  edits: TextEdit[];
}

export interface DumpLabel {
  dump: number;
  key: string;
  pass: string | null;
}

export interface Shader {
  id: number;
  key: string;
  stage: string;
  name: string | null;
  hash: string | null;
  dumps: DumpLabel[];
}

export interface Summary {
  id: number;
  instructions: number;
  invalid: DumpLabel | null;
}

export interface Step extends DumpLabel {
  instructions: number;
  delta: number | null;
  changed: boolean;
  errors: number;
}

export interface Revision extends DumpLabel {
  line: number;
  text: string;
  change: string;
}

export interface Origin extends DumpLabel {
  line: number;
  first: boolean;
  history: Revision[];
}

export interface RunOptions {
  seed?: number;
  inputs?: string[];
}

export interface Reference {
  against: string;
  againstDump?: string;
}

export interface Verdict extends Required<RunOptions> {
  verdict: "same" | "different" | "unknown";
  summary: string;
  line: number | null;
  otherLine: number | null;
}

export interface Judgement extends DumpLabel {
  verdict: "proved" | "tested" | "wrong" | "unjudged";
  suspect: boolean;
  summary: string;
  line: number | null;
}

export interface SideValues {
  labels: { line: number; text: string }[];
  line: number | null;
}

export interface FiredRule {
  line: number;
  rule: string;
  place: string;
  location: Location | null;
}

export interface Match extends DumpLabel {
  line: number;
  dumpLine: number;
}

export interface Slice {
  hidden: { startLine: number; endLine: number }[];
  summary: string;
}

export interface Peak {
  peak: Location;
  live: Location[];
  summary: string;
}

/** A place in two builds, by the numbers of its dumps. */
export interface Difference {
  a: number;
  b: number;
  pass: string | null;
  only_in: "A" | "B" | null;
}

export interface Variant {
  path: string;
  shader: number;
  final: number;
  statistics: Record<string, number> | null;
}

export interface Pair {
  stage: string | null;
  name: string | null;
  a: Variant | null;
  b: Variant | null;
  difference: Difference | null;
  damage: string | null;
  behaviour: { verdict: string; message: string; since: Difference | null } | null;
}

export interface Total {
  a: number;
  b: number;
  helped: number;
  hurt: number;
}

export interface Builds {
  a: string;
  b: string;
  behaviour: boolean;
}

export interface Comparison {
  shaders: Pair[];
  totals: Record<string, Total>;
}

/** For each method, its parameters and its result. */
export interface Requests {
  "nirls/targets": [Cursor, Targets];
  "nirls/passes": [Cursor, Choice[]];
  "nirls/previewPass": [Cursor & { name: string }, Preview];
  "nirls/controlFlow": [Cursor, ControlFlow];
  "nirls/logShaders": [{ log: string }, Shader[]];
  "nirls/shaderSummaries": [{ log: string }, Summary[]];
  "nirls/shaderPasses": [{ log: string; shader: string }, Step[]];
  "nirls/shaderPressure": [{ log: string; shader: string }, number[]];
  "nirls/judgePasses": [{ log: string; shader: string }, Judgement[]];
  "nirls/counterexample": [DumpRef, Record<keyof Sides, SideValues>];
  "nirls/passRules": [DumpRef, FiredRule[]];
  "nirls/grep": [{ log: string; pattern: string; all: boolean }, { matches: Match[]; complete: boolean }];
  "nirls/compareLogs": [Builds, Comparison];
  "nirls/compareDumps": [{ a: DumpRef; b: DumpRef }, Sides];
  "nirls/dumpText": [DumpRef, { text: string }];
  "nirls/passDiff": [DumpRef, Sides];
  "nirls/introducedBy": [{ log: string; dump?: string; line: number }, Origin];
  "nirls/inputs": [Cursor, { examples: string[] }];
  "nirls/run": [Cursor & RunOptions, { summary: string }];
  "nirls/verify": [Cursor & Reference, Verdict];
}
