// What a click on a rule id or a lens opens, and the report.
import * as vscode from "vscode";
import { scheme } from "./links";
import type { Server, Status } from "./server";

/** Read-only tabs with what `agentdiet explain` prints, and the commands of the lenses. */
export function explanations(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      async provideTextDocumentContent({ authority, path, query }) {
        await server.start();
        const rule = path.slice(1).replace(/\.md$/, "");
        return server.explain(authority === "rule" ? { rule } : { uri: query });
      },
    }),
    vscode.commands.registerCommand("agentdiet.explainFile", async (file: string) => {
      // As Markdown, because only then does the editor wrap its long lines.
      const name = vscode.Uri.parse(file).path.split("/").pop()?.replace(/\.md$/, "");
      const path = `/Who loads ${name}.md`;
      const uri = vscode.Uri.from({ scheme, authority: "file", path, query: file });
      changed.fire(uri);
      await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
    }),
    vscode.commands.registerCommand("agentdiet.moveSection", async (file: string, line: number) => {
      const selection = new vscode.Range(line, 0, line, 0);
      await vscode.window.showTextDocument(vscode.Uri.parse(file), { selection });
      const wanted = { kind: "refactor.move", apply: "never" };
      await vscode.commands.executeCommand("editor.action.codeAction", wanted);
    }),
  );
}

export async function openReport(server: Server, status: Status): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: "Writing the report" };
  const html = await vscode.window.withProgress(progress, () => server.report(status.root));
  if (html) {
    const column = vscode.ViewColumn.Active;
    vscode.window.createWebviewPanel("agentdiet.report", "agentdiet report", column).webview.html =
      html;
  }
}
