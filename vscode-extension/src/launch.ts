// Decides how to start the server. Nothing here may reach into the opened folder.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

export interface Launch {
  command: string;
  args: string[];
  options: { cwd: string };
}

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];

// Without PYTHON* variables and site-packages, Python finds modules only in its own library and in
// the working directory, which is the bundle.
const ISOLATED = ["-E", "-s", "-S"];

export async function findLaunch(
  bundle: string,
  chosen: { path?: string; python?: string },
): Promise<Launch> {
  const options = { cwd: bundle };
  if (chosen.path) {
    return { command: chosen.path, args: ["serve"], options };
  }
  for (const python of chosen.python ? [chosen.python] : PYTHONS) {
    if (await isRecentPython(python, bundle)) {
      return { command: python, args: [...ISOLATED, "-m", "nirls", "serve"], options };
    }
  }
  throw new Error(
    chosen.python
      ? `The setting nirls.server.python names "${chosen.python}", which is not Python 3.11 or later.`
      : "NIR support needs Python 3.11 or later, and none is on PATH. Install python3 with your package " +
          "manager or from python.org, or name one in the setting nirls.server.python.",
  );
}

async function isRecentPython(python: string, cwd: string): Promise<boolean> {
  const probe = "import sys; print(sys.version_info >= (3, 11))";
  try {
    const { stdout } = await promisify(execFile)(python, [...ISOLATED, "-c", probe], {
      cwd,
      timeout: 20_000,
    });
    return stdout.trim() === "True";
  } catch {
    return false;
  }
}
