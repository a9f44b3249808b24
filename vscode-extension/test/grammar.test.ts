import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, Registry } from "vscode-textmate";

const registry = new Registry({
  onigLib: readFile(require.resolve("vscode-oniguruma/release/onig.wasm"))
    .then(loadWASM)
    .then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: async (scope) => {
    const file = scope === "source.mesa-nir" ? "mesa-nir" : "markdown-fence";
    return JSON.parse(await readFile(`syntaxes/${file}.json`, "utf8"));
  },
});

/** Checks that each piece of `text` is one token, whose innermost scope starts as given. */
async function check(text: string, expected: Record<string, string>, scope = "source.mesa-nir") {
  const grammar = await registry.loadGrammar(scope);
  assert(grammar);
  const scopes = new Map<string, string | undefined>();
  let stack = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    for (const token of tokens)
      scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    stack = ruleStack;
  }
  for (const [piece, start] of Object.entries(expected)) {
    assert(scopes.get(piece)?.startsWith(start), `${piece} is ${scopes.get(piece)}, not ${start}`);
  }
}

test("an ALU instruction in the new dialect", () =>
  check("    div 16x2  %12 = ffma! %3.yx, %4 (-0.500000), %5  // note", {
    div: "storage.modifier",
    "16x2": "support.type.size",
    "%12": "variable.other.value",
    ffma: "entity.name.function",
    "!": "storage.modifier",
    ".yx": "constant.character.swizzle",
    "-0.500000": "constant.numeric",
    "// note": "comment.line",
  }));

test("an ALU instruction in the old dialect", () =>
  check("\tvec3 32 ssa_7 = fmul.sat -ssa_2.xxy, abs(r4)", {
    "vec3 32": "support.type.size",
    ssa_7: "variable.other.value",
    fmul: "entity.name.function",
    ".sat": "storage.modifier",
    abs: "keyword.operator",
    r4: "variable.other.register",
  }));

test("intrinsics in both dialects", () =>
  check("32 %2 = @decl_reg () (bit_size=32)\nvec1 32 ssa_1 = intrinsic load_ubo (ssa_0) (0) /* access=0 */", {
    "@decl_reg": "support.function",
    bit_size: "entity.other.attribute-name",
    intrinsic: "keyword",
    load_ubo: "support.function",
    "/* access=0 */": "comment.block",
  }));

test("textures, and a variable with an @ in its name", () =>
  check("32x4 %5 = (float32)txl %1 (coord)\n32 %6 = deref_var &out@a-temp (function_temp vec4)", {
    float32: "support.type",
    txl: "entity.name.function",
    "out@a-temp": "variable.other",
    function_temp: "storage.modifier",
  }));

test("a log's labels, the header and control flow", () =>
  check(
    "nir_opt_dce\nshader: MESA_SHADER_VERTEX\nimpl main {\nblock b0:\nblock block_1:\nloop {\nerror: no",
    {
      nir_opt_dce: "markup.heading",
      MESA_SHADER_VERTEX: "entity.name.type",
      main: "entity.name.function",
      b0: "entity.name.type.block",
      block_1: "entity.name.type.block",
      loop: "keyword.control",
      "error: no": "invalid",
    },
  ));

test("a comment that was cut off ends with its line", () =>
  check("/* preds: block_\n32 %1 = fneg %0", { fneg: "entity.name.function" }));

test("a Markdown fence holds NIR up to its end", () =>
  check(
    "```nir\n32 %1 = fneg %0\n```\nthen %2",
    { fneg: "entity.name.function", "then %2": "markdown" },
    "markdown.mesa-nir.codeblock",
  ));
