// The server's own requests. docs/protocol.md describes them.

export interface Cursor {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

export interface DumpRef {
  log: string;
  dump: number;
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

export interface DumpLabel {
  dump: number;
  pass: string | null;
}

export interface Shader {
  id: number;
  stage: string;
  name: string | null;
  dumps: DumpLabel[];
}

export interface Step extends DumpLabel {
  instructions: number;
  delta: number | null;
  changed: boolean;
  errors: number;
}

export interface Origin extends DumpLabel {
  shader: number;
  line: number;
  first: boolean;
}

export interface RunOptions {
  seed?: number;
  inputs?: string[];
}

export interface Verdict extends Required<RunOptions> {
  verdict: "same" | "different" | "unknown";
  summary: string;
  line: number | null;
}

/** For each method, its parameters and its result. */
export interface Requests {
  "nirls/targets": [Cursor, Targets];
  "nirls/passes": [Cursor, Choice[]];
  "nirls/previewPass": [Cursor & { name: string }, Sides];
  "nirls/controlFlow": [Cursor, ControlFlow];
  "nirls/logShaders": [{ log: string }, Shader[]];
  "nirls/shaderPasses": [{ log: string; shader: number }, Step[]];
  "nirls/dumpText": [DumpRef, { text: string }];
  "nirls/passDiff": [DumpRef, Sides];
  "nirls/introducedBy": [{ log: string; dump?: number; line: number }, Origin];
  "nirls/run": [Cursor & RunOptions, { summary: string }];
  "nirls/verify": [Cursor & { against: string }, Verdict];
}
