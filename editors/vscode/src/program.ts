import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

/** The full path of the server's program. It is never looked for inside the workspace, which may be a stranger's. */
export function findProgram(setting: string): string | undefined {
  const wanted = (setting.trim() || "bicameral").replace(/^~(?=[\\/])/, () => homedir());
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  // An editor started from a desktop icon often lacks the folder where pipx and uv put programs.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(homedir(), ".local", "bin")];
  const places = path.isAbsolute(wanted)
    ? [wanted]
    : folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, wanted));
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isProgram);
}

export function howToInstall(setting: string): string {
  return setting.trim()
    ? `There is no program at ${setting}. Correct the setting bicameral.path, or clear it to search PATH.`
    : 'The bicameral program is not on PATH. Install it with "pipx install ." in a clone of Bicameral, ' +
        "or set bicameral.path.";
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
