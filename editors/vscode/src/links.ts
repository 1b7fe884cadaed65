// The address of a page of `agentdiet explain`, which a rule id links to.
import * as vscode from "vscode";

export const scheme = "agentdiet-explain";

export function linkRule(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  const rule = diagnostic.code;
  if (typeof rule === "string" && rule.includes("/")) {
    const target = vscode.Uri.from({ scheme, authority: "rule", path: `/${rule}.md` });
    diagnostic.code = { value: rule, target };
  }
  return diagnostic;
}
