// What a new user meets: a server that does not start, a refused fix, and questions.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inWorkbench, pick, shown, until } from "./workbench.mjs";

const [vsix, browser, scratch, folder] = process.argv.slice(2);
const settings = { "agentdiet.path": join(scratch, "bin/agentdiet") };

/** Adds settings at the top of the user's file, in the editor. */
async function change(page, more) {
  await pick(page, ">Preferences: Open User Settings (JSON)");
  const text = page.locator(".view-lines", { hasText: /^\{"/ });
  await text.waitFor();
  await page.keyboard.press("Control+Home");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.insertText(`${JSON.stringify(more).slice(1, -1)},`);
  await page.keyboard.press("Control+s");
  const file = join(scratch, "data/User/settings.json");
  await until("the save", async () => readFileSync(file, "utf8").includes(Object.keys(more)[0]));
  await until("the settings to close", async () => {
    await page.keyboard.press("Escape");
    return !(await text.isVisible());
  });
}

await inWorkbench(
  { vsix, browser, scratch, folder, file: ".cursorrules", settings },
  async (page) => {
    const shows = (words) => until(words, async () => (await shown(page)).includes(words));
    const picture = (name) =>
      page.screenshot({ path: join(scratch, `${name}.png`), animations: "disabled" });
    const toast = (hasText) => page.locator(".notification-toast", { hasText });
    const item = (hasText) => page.locator(".statusbar-item", { hasText });
    const problem = (hasText) => page.locator(".markers-panel .monaco-list-row", { hasText });
    const action = (hasText) => page.locator(".action-widget .monaco-list-row", { hasText });
    const openMenu = (words) =>
      until(words, async () => {
        await page.keyboard.press("Escape");
        await page.keyboard.press("Control+.");
        await action(words).waitFor({ timeout: 10_000 });
        return true;
      });

    await toast("could not start: No module named pygls").waitFor();
    await item("agentdiet is not running").waitFor();
    assert.equal(await page.locator(".notification-toast").count(), 1);
    await picture("failed");
    await until("the log", async () => {
      await pick(page, ">agentdiet: Show Output");
      const log = page.locator(".output-view .view-lines", { hasText: /named\spygls/ });
      await log.waitFor({ timeout: 15_000 });
      return true;
    });
    writeFileSync(join(scratch, "repaired"), "");
    await item("agentdiet is not running").click();
    await toast("could not start").getByText("Try Again").click();
    await item(/\d+ tokens · A/).waitFor();

    // All three lines of the duplicate fade, and the setting lists it once.
    await until("three faded lines", async () => {
      return (await page.locator(".view-line:has(.squiggly-inline-unnecessary)").count()) === 3;
    });
    await change(page, { "agentdiet.showInfo": true });
    await pick(page, ">Problems: Focus on Problems View");
    await problem("also appear in AGENTS.md").waitFor();
    assert.equal(await problem("Part of the duplicate").count(), 0);

    await pick(page, ".cursorrules");
    await page.locator(".view-line", { hasText: /database\smigration/ }).click();
    await openMenu("Cannot fix");
    await page.locator(".action-widget .focused", { hasText: "Zed would lose" }).waitFor();
    await picture("refused");
    await page.keyboard.press("Enter");
    const why = toast("nothing was changed: Zed would lose");
    await why.locator(".expanded").waitFor();
    await picture("why");
    await why.getByText("OK", { exact: true }).click();

    await problem("also appear in AGENTS.md").getByText("duplicate/across-files").click();
    await shows("# duplicate/across-files");
    await picture("rule");

    await pick(page, ".cursorrules");
    await openMenu("set `agents`");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await until("the setting", async () => existsSync(join(folder, ".agentdiet.toml")));
    await until("the fix", async () => !(await shown(page)).includes("Store every time"));

    await pick(page, "CLAUDE.md");
    await shows("Be brief.");
    await openMenu("@AGENTS.md");
    await page.keyboard.press("Enter");
    await page.locator(".tab.active.dirty", { hasText: "CLAUDE.md" }).waitFor();
    await pick(page, ">File: Save");
    await until("the import", async () => {
      return readFileSync(join(folder, "CLAUDE.md"), "utf8").endsWith("\n@AGENTS.md\n");
    });

    const lenses = page.locator(".editor-group-container.active .codelens-decoration a");
    await until("the moves", async () => {
      await page.keyboard.press("Escape");
      await lenses.filter({ hasText: /\s[6-9]\d%/ }).click({ timeout: 5000 });
      await action("into a skill").waitFor({ timeout: 10_000 });
      return true;
    });
    await picture("move");
    await page.keyboard.press("Escape");
    await lenses.filter({ hasText: "always" }).first().click();
    await shows("Loaded by");
    await picture("lens");

    await pick(page, ">agentdiet: Open Report");
    const report = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await report.getByText("CLAUDE.md").first().waitFor({ state: "attached" });
    await picture("report");

    await change(page, { "agentdiet.config": "ci.toml", "agentdiet.agents": ["zed"] });
    await problem("Zed").filter({ hasText: "budget/max-tokens" }).waitFor();
    await change(page, { "agentdiet.enable": false });
    await page.locator(".markers-panel", { hasText: "No problems" }).waitFor();
    await item(/\d+ tokens · /).waitFor({ state: "hidden" });
  },
);
console.log("done");
