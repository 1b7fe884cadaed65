import { spawn } from "node:child_process";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
  type ShowMessageParams,
  State,
} from "vscode-languageclient/node";
import { selector } from "./files";
import { linkRule } from "./links";
import { configured, findProgram } from "./program";
import { bringForward, noteFixing, saving } from "./saving";

export interface Status {
  root: string;
  hasInstructions: boolean;
  tokens: number;
  agent: string;
  grade: string;
  agents: { id: string; title: string; inUse: boolean; tokens: number }[];
}

const install = "Run `pipx install .` in a clone of its repository, or set agentdiet.path.";
const maxRestarts = 2;

/** The library's own notifications name no remedy, so its errors go only to the log. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** A notification would turn the links in someone else's text into buttons. */
function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** VS Code cuts a notification to one line unless it has a button. */
function showWhole({ type, message: text }: ShowMessageParams): void {
  const message = withoutLinks(text);
  if (type === MessageType.Error) {
    void vscode.window.showErrorMessage(message, "OK");
  } else if (type === MessageType.Warning) {
    void vscode.window.showWarningMessage(message, "OK");
  } else {
    void vscode.window.showInformationMessage(message);
  }
}

/** The language server's life, and the requests that are ours alone. */
export class Server {
  private client: LanguageClient | undefined;
  private turn: Promise<void> | undefined;
  private readonly log = vscode.window.createOutputChannel("agentdiet", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires after each analysis, and when the server starts or stops. */
  readonly onChange = this.changed.event;
  /** Why the server is not running although it should be, and what to do. */
  failure: string | undefined;
  private crashes = 0;

  get wasStarted(): boolean {
    return this.turn !== undefined;
  }

  start(): Promise<void> {
    return this.turn ?? this.restart();
  }

  /** Restarts take turns, so that two never leave two servers. */
  restart(): Promise<void> {
    this.turn = (this.turn ?? Promise.resolve()).then(() => this.stop()).then(() => this.launch());
    return this.turn;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.error(error));
  }

  /** For the repository of the active file, or else the first. */
  async status(): Promise<Status | undefined> {
    const active = vscode.window.activeTextEditor?.document.uri.toString();
    const here = active && (await this.ask<Status | null>("agentdiet/status", { uri: active }));
    return here || (await this.ask<Status | null>("agentdiet/status", {})) || undefined;
  }

  async context(root: string, agent: string): Promise<string | undefined> {
    return (await this.ask<{ text: string }>("agentdiet/context", { uri: root, agent }))?.text;
  }

  async explain(subject: { rule: string } | { uri: string }): Promise<string | undefined> {
    return (await this.ask<{ text: string }>("agentdiet/explain", subject))?.text;
  }

  async report(root: string): Promise<string | undefined> {
    return (await this.ask<{ html: string }>("agentdiet/report", { uri: root }))?.html;
  }

  showOutput(): void {
    this.log.show();
  }

  async fixAll(root: string): Promise<void> {
    const order = { job: "fix-repository", uri: root };
    await this.ask("workspace/executeCommand", { command: "agentdiet.apply", arguments: [order] });
  }

  private async ask<T>(method: string, params: object): Promise<T | undefined> {
    const client = this.client;
    return client?.state === State.Running ? client.sendRequest<T>(method, params) : undefined;
  }

  private async launch(): Promise<void> {
    const settings = vscode.workspace.getConfiguration("agentdiet");
    this.failure = undefined;
    this.changed.fire();
    if (!settings.get("enable")) {
      return;
    }
    const command = findProgram();
    if (command === undefined) {
      this.fail(
        configured()
          ? `agentdiet.path is "${configured()}", but there is no such program.`
          : `agentdiet is not installed. ${install}`,
      );
      return;
    }
    this.log.info(`Starting ${command}`);
    let hasStarted = false;
    let lastWords = "";
    let giveUp = () => {};
    const ended = new Promise<void>((resolve) => {
      giveUp = resolve;
    });
    const run = async () => {
      // Not in the workspace, where a launcher such as a version manager's would read its settings.
      const child = spawn(command, ["lsp"], { cwd: homedir() });
      child.stderr.on("data", (data) => {
        lastWords = `${lastWords}${data}`.slice(-2000);
      });
      child.on("error", (error) => {
        lastWords = error.message;
      });
      child.on("close", (status) => {
        giveUp();
        if (this.client !== client) {
          return;
        }
        if (hasStarted && this.crashes++ < maxRestarts) {
          void this.restart();
          return;
        }
        const said = withoutLinks(lastWords.trim().split("\n").pop() ?? "");
        const what = hasStarted ? "keeps stopping" : "could not start";
        this.fail(`agentdiet ${what}: ${said || `exit status ${status}`}. ${install}`);
      });
      return child;
    };
    const client: LanguageClient = new QuietClient("agentdiet", run, {
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
      initializationFailedHandler: () => false,
      documentSelector: selector,
      outputChannel: this.log,
      // The client library already gathers keystrokes, and checks versions only in pushed edits.
      initializationOptions: {
        applyByCommand: true,
        savesFiles: true,
        notifyAnalysed: true,
        debounceMs: 50,
        lensCommands: true,
        showInfo: settings.get("showInfo"),
        config: settings.get("config"),
        agents: settings.get("agents"),
      },
      middleware: {
        executeCommand: noteFixing,
        handleDiagnostics: (uri, found, next) => next(uri, found.map(linkRule)),
        workspace: saving,
        window: {
          // Beside the current file, rather than over it.
          async showDocument({ uri }) {
            await bringForward(await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)));
            return { success: true };
          },
        },
      },
    });
    client.onNotification("agentdiet/analysed", () => this.changed.fire());
    client.onNotification(ShowMessageNotification.type, showWhole);
    client.onDidChangeState(() => this.changed.fire());
    this.client = client;
    const started = client.start().then(
      () => {
        hasStarted = true;
      },
      (error) => this.log.error(error),
    );
    await Promise.race([started, ended]);
  }

  private fail(failure: string): void {
    this.failure = failure;
    this.log.error(failure);
    this.changed.fire();
    void this.explainFailure();
  }

  async explainFailure(): Promise<void> {
    const choices = ["Try Again", "Show Output", "Open Setting"];
    const choice = await vscode.window.showErrorMessage(this.failure ?? "", ...choices);
    if (choice === "Try Again") {
      await this.restart();
    } else if (choice === "Show Output") {
      this.showOutput();
    } else if (choice === "Open Setting") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "agentdiet.path");
    }
  }
}
