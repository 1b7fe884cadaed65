import * as vscode from "vscode";
import type { Server, Status } from "./server";
import { tokens } from "./statusBar";

const scheme = "agentdiet";

/** Read-only tabs with an agent's first turn. They follow the edits. */
export function contextTabs(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      async provideTextDocumentContent(uri) {
        await server.start();
        const text = await server.context(uri.query, uri.authority);
        return text === "" ? "This agent is sent nothing from this repository.\n" : text;
      },
    }),
    server.onChange(() => {
      for (const { document } of vscode.window.visibleTextEditors) {
        if (document.uri.scheme === scheme) {
          changed.fire(document.uri);
        }
      }
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor?.document.uri.scheme === scheme) {
        changed.fire(editor.document.uri);
      }
    }),
  );
}

export async function showContext(status: Status): Promise<void> {
  const items = [...status.agents]
    .sort((a, b) => Number(b.inUse) - Number(a.inUse) || b.tokens - a.tokens)
    .map((agent) => ({
      id: agent.id,
      label: agent.title,
      description: `${tokens(agent.tokens)} on every turn${agent.inUse ? "" : " (not in use here)"}`,
    }));
  const agent = await vscode.window.showQuickPick(items, { placeHolder: "Whose first turn?" });
  if (agent) {
    const path = `/What ${agent.label} loads.md`;
    const uri = vscode.Uri.from({ scheme, authority: agent.id, path, query: status.root });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
  }
}
