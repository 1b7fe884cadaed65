// Works in VS Code as a user would. tests/editors/test_vscode.py makes the repository.
import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { inWorkbench, pick, shown, squiggled, trust, until } from "./workbench.mjs";

const [vsix, browser, scratch, folder] = process.argv.slice(2);
const starts = join(scratch, "starts"); // the virtualenv's agentdiet adds a line each time

await inWorkbench({ vsix, browser, scratch, folder, file: "CLAUDE.md" }, async (page) => {
  const marks = async (...words) => `${(await squiggled(page)).sort()}` === `${words}`;
  const shows = (words) => until(words, async () => (await shown(page)).includes(words));

  // The only agentdiet is the workspace's own, which must wait for trust.
  await page.locator(".notification-toast", { hasText: "pipx install" }).waitFor();
  assert(!existsSync(starts));
  await trust(page);
  await pick(page, "CLAUDE.md");

  await until("two squiggles", () => marks("#naming", "docs/Style.md"));
  const lens = page.locator(".codelens-decoration", { hasText: /always\s·\sClaude\sCode/ });
  const headline = page.locator(".statusbar-item", { hasText: /\d+ tokens · A/ });
  await lens.waitFor();
  await headline.waitFor();

  // One clears when another file is edited, and not saved.
  await pick(page, "docs/style.md", "style.md");
  await shows("Be brief.");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("\n## Naming\n");
  await pick(page, "CLAUDE.md");
  await until("one squiggle", () => marks("docs/Style.md"));
  assert(!readFileSync(join(folder, "docs/style.md"), "utf8").includes("Naming"));

  // A quick fix.
  await page.keyboard.press("Alt+F8");
  await page.locator(".marker-widget", { hasText: "stale-reference/path" }).waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget", { hasText: "Suppress this" }).waitFor();
  await page.keyboard.press("Enter");
  await shows("é Read `docs/style.md` first.");
  await until("no squiggle", () => marks());

  // A change on disk, and "fix all" with a fix that renames a file.
  renameSync(join(folder, "src/main.py"), join(folder, "src/entry.py"));
  await until("the rename to show", () => marks("src/main.py"));
  await until("history to prove it", async () => {
    await page.keyboard.press("Alt+F8");
    await page.locator(".marker-widget", { hasText: "src/entry.py" }).waitFor({ timeout: 2000 });
    return true;
  });
  await pick(page, ">agentdiet: Fix All");
  await shows("`src/entry.py`");
  await page.locator(".notification-toast", { hasText: "Fixed 2 findings" }).waitFor();
  assert(existsSync(join(folder, ".cursor/rules/tabs.mdc")));

  await pick(page, ">agentdiet: Restart Server");
  await until("a second start", async () => readFileSync(starts, "utf8") === "\n\n");
  await lens.waitFor();
  await headline.waitFor();

  // Renaming a file in the explorer.
  await pick(page, "src/entry.py", "entry.py");
  await shows("print");
  await pick(page, ">File: Reveal Active File in Explorer View");
  await page
    .locator(".explorer-folders-view:focus-within .focused", { hasText: "entry.py" })
    .waitFor();
  await page.keyboard.press("F2");
  await page.locator(".explorer-item input").fill("start.py");
  await page.keyboard.press("Enter");
  await page.locator(".monaco-dialog-box .monaco-button", { hasText: "OK" }).click();
  await until("the rename", async () => existsSync(join(folder, "src/start.py")));
  await pick(page, "CLAUDE.md");
  await shows("`src/start.py`");

  await pick(page, ">agentdiet: Show What an Agent Loads");
  await page.locator(".quick-input-list").getByText("Claude Code").click();
  await shows("==> CLAUDE.md <==");
  await page.keyboard.type("x");
  await page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
});
console.log("done");
