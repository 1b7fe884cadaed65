import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const windows = process.platform === "win32";
const name = windows ? "agentdiet.exe" : "agentdiet";

export function configured(): string {
  return vscode.workspace.getConfiguration("agentdiet").get("path", "").trim();
}

/** The setting, else the workspace's virtualenv, else PATH. */
export function findProgram(): string | undefined {
  // An untrusted workspace must not get to choose what is run.
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const roots = folders.map((folder) => folder.uri.fsPath);
  const setting = configured();
  if (setting) {
    return candidates(setting, roots).find(isProgram);
  }
  const virtualenvs = roots.flatMap((root) =>
    [".venv", "venv"].map((folder) => path.join(root, folder, windows ? "Scripts" : "bin", name)),
  );
  return [...virtualenvs, ...onPath(name)].find(isProgram);
}

function candidates(setting: string, roots: string[]): string[] {
  const written = setting.replace(/^~(?=[/\\])/, homedir()).replace(/^\$\{workspaceFolder\}/, ".");
  const file = windows && !path.extname(written) ? `${written}.exe` : written;
  if (path.isAbsolute(file)) {
    return [file];
  }
  return /[/\\]/.test(file) ? roots.map((root) => path.resolve(root, file)) : onPath(file);
}

function onPath(file: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, file));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
