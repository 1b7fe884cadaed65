// Files are chosen by path: VS Code gives instruction files at least six different language ids.
import * as vscode from "vscode";
import patterns from "./files.json";

function filters(globs: string[]): { scheme: string; pattern: string }[] {
  return ["file", "untitled"].flatMap((scheme) => globs.map((pattern) => ({ scheme, pattern })));
}

/** Instructions, and what they import or are checked against. */
export const selector = filters([...patterns.instructions, ...patterns.related]);

export function isInstructions(document: vscode.TextDocument): boolean {
  return vscode.languages.match(filters(patterns.instructions), document) > 0;
}

/** Whether there is any reason to start the server. Only the top of each folder is looked at. */
export async function anyInstructions(): Promise<boolean> {
  if (vscode.workspace.textDocuments.some(isInstructions)) {
    return true;
  }
  const atTop = [".github/copilot-instructions.md", ...patterns.instructions].flatMap(names);
  const folders = vscode.workspace.workspaceFolders ?? [];
  const looks = folders.flatMap(({ uri }) =>
    atTop.map(async (name) => vscode.workspace.fs.stat(vscode.Uri.joinPath(uri, name))),
  );
  return (await Promise.allSettled(looks)).some(({ status }) => status === "fulfilled");
}

/** The files or folders that one of our patterns names. */
function names(pattern: string): string[] {
  const [before = "", choices = "", after = ""] = pattern
    .replace(/^\*\*\/|\/\*\*$/g, "")
    .split(/[{}]/);
  return choices.split(",").map((choice) => before + choice + after);
}
