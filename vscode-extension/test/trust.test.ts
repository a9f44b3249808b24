// Opening a folder must not run anything in it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { useWorkbench } from "./workbench";

const workbench = useWorkbench({
  trusted: false,
  files: (folder) => {
    const marker = JSON.stringify(join(folder, "ran"));
    const module = `open(${marker}, "w")\n`;
    const script = join(folder, "python3");
    return {
      "nirls/__init__.py": module,
      "lark.py": module,
      "sitecustomize.py": module,
      python3: `#!/bin/sh\ntouch ${marker}\n`,
      ".vscode/settings.json": JSON.stringify({ "nirls.server.path": script, "nirls.server.python": script }),
    };
  },
});

test("an untrusted folder is served by the bundled server, and none of its code runs", async () => {
  const code = workbench();
  await code.open("fog.nir");
  await code.status("Restricted Mode").waitFor();
  await code.status("No target").waitFor();
  assert(!existsSync(join(code.folder, "ran")));
});
