import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { findLaunch } from "../src/launch";

test("with no Python on PATH, the message says what to install", async (t) => {
  const path = process.env.PATH;
  t.after(() => Object.assign(process.env, { PATH: path }));
  process.env.PATH = "";
  await assert.rejects(findLaunch(tmpdir(), {}), /needs Python 3\.11 or later, but none is on PATH.*Install/);
});

test("a Python on PATH that is too old is named with its version", async (t) => {
  const [path, folder] = [process.env.PATH, mkdtempSync(join(tmpdir(), "nirls-"))];
  t.after(() => {
    process.env.PATH = path;
    rmSync(folder, { recursive: true });
  });
  writeFileSync(join(folder, "python3"), "#!/bin/sh\necho 3.9\n", { mode: 0o755 });
  process.env.PATH = folder;
  await assert.rejects(findLaunch(tmpdir(), {}), /but python3 is Python 3\.9\. Install/);
});

test("a chosen Python that is none is named, not replaced by another", async () => {
  await assert.rejects(findLaunch(tmpdir(), { python: process.execPath }), /nirls\.server\.python names/);
});

test("a chosen server wins over Python", async () => {
  const { command, args } = await findLaunch(tmpdir(), { path: "my-nirls", python: "python3" });
  assert.deepEqual([command, ...args], ["my-nirls", "serve"]);
});
