// What a user is told when Python is missing, too old or crashes, in real VS Code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { useWorkbench } from "./workbench";

const workbench = useWorkbench({
  files: (folder) => ({
    old: "#!/bin/sh\necho 3.8\n",
    broken:
      '#!/bin/sh\ncase "$*" in *serve) echo "No module named _ctypes" >&2; exit 1;; esac\nexec python3 "$@"\n',
    watched: `#!/bin/sh\necho $$ > ${join(folder, "pid")}\nexec python3 "$@"\n`,
  }),
});

async function openWith(python: string): Promise<void> {
  const code = workbench();
  code.write(".vscode/settings.json", JSON.stringify({ "nirls.server.python": join(code.folder, python) }));
  await code.open("fog.nir");
}

for (const [python, message] of Object.entries({
  missing: /does not exist\. Name a Python 3\.11 or later/,
  old: /is Python 3\.8\. Name a Python 3\.11 or later/,
  broken: /exited with code 1: No module named _ctypes\. Restart it/,
})) {
  test(`a Python that is ${python} gets one message that says what to do`, async () => {
    const code = workbench();
    await openWith(python);
    await code.notification(message).getByRole("button", { name: "Open Settings" }).waitFor();
    assert.equal(await code.page.locator(".notification-toast .codicon-error").count(), 1);
  });
}

test("a server that is killed says so, and can be restarted", async () => {
  const code = workbench();
  await openWith("watched");
  await code.status("No target").waitFor();
  process.kill(Number(readFileSync(join(code.folder, "pid"), "utf8")), "SIGKILL");
  await code.notification("ended by SIGKILL").getByRole("button", { name: "Restart" }).click();
  await code.goTo(32, 22);
  assert.match(await code.hover("fmul"), /float/);
});
