// Decides how to start the server. Nothing here may reach into the opened folder.
import { type ExecFileException, execFile } from "node:child_process";
import { promisify } from "node:util";

export interface Launch {
  command: string;
  args: string[];
  options: { cwd: string };
}

const PYTHONS = [
  "python3",
  "python",
  "py",
  "python3.15",
  "python3.14",
  "python3.13",
  "python3.12",
  "python3.11",
];

// Without PYTHON* variables and site-packages, Python finds modules only in its own library and in
// the bundle.
const ISOLATED = ["-E", "-s", "-S"];

const MISSING = "does not exist";

export async function findLaunch(
  bundle: string,
  chosen: { path?: string; python?: string },
): Promise<Launch> {
  const options = { cwd: bundle };
  if (chosen.path) {
    return { command: chosen.path, args: ["serve"], options };
  }
  const flaws: string[] = [];
  for (const python of chosen.python ? [chosen.python] : PYTHONS) {
    const flaw = await flawOf(python, bundle);
    if (!flaw) return { command: python, args: [...ISOLATED, "start.py", "serve"], options };
    if (chosen.python) {
      throw new Error(
        `The setting nirls.server.python names "${python}", which ${flaw}. ` +
          "Name a Python 3.11 or later there, or empty it to search PATH.",
      );
    }
    if (flaw !== MISSING) flaws.push(`${python} ${flaw}`);
  }
  throw new Error(
    `NIR support needs Python 3.11 or later, but ${flaws[0] ?? "none is on PATH"}. Install one with your ` +
      "package manager or from python.org, or name one in the setting nirls.server.python.",
  );
}

/** Why this Python cannot run the server, if it cannot. */
async function flawOf(python: string, cwd: string): Promise<string | undefined> {
  const probe = "import sys; print('%d.%d' % sys.version_info[:2])";
  try {
    const { stdout } = await promisify(execFile)(python, [...ISOLATED, "-c", probe], {
      cwd,
      timeout: 60_000,
    });
    const [version, major, minor] = stdout.match(/^(\d+)\.(\d+)/) ?? [];
    if (!version) return "is not Python";
    return Number(major) > 3 || (major === "3" && Number(minor) >= 11) ? undefined : `is Python ${version}`;
  } catch (error) {
    const { code, signal, stderr } = error as ExecFileException & { stderr?: string };
    return code === "ENOENT" ? MISSING : `fails to start (${lastLine(stderr ?? "") || signal || code})`;
  }
}

export function lastLine(text: string): string {
  return text.trim().split("\n").at(-1) ?? "";
}
