// A reader's finding: its words, its evidence and its replacement.
import { join } from "node:path";
import { inWorkbench, pick, shown, squiggled, until } from "./workbench.mjs";

const [vsix, browser, scratch, folder] = process.argv.slice(2);
const settings = {
  "agentdiet.path": join(scratch, "bin/agentdiet"),
  "security.workspace.trust.enabled": false,
};

await inWorkbench({ vsix, browser, scratch, folder, file: "AGENTS.md", settings }, async (page) => {
  const shows = (words) => until(words, async () => (await shown(page)).includes(words));
  const problem = (hasText) => page.locator(".markers-panel .monaco-list-row", { hasText }).first();
  const action = page.locator(".action-widget .monaco-list-row", { hasText: "Replace these" });

  await until("the squiggle", async () => (await squiggled(page)).includes("port\u00a03000"));
  await pick(page, ">Problems: Focus on Problems View");
  await problem("evidence confirmed").dblclick();
  await shows("PORT = 4100");
  await problem("A reader judged this false").dblclick();
  await shows("port 3000");
  await until("the quick fix", async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+.");
    await action.waitFor({ timeout: 10_000 });
    return true;
  });
  await page.screenshot({ path: join(scratch, "review.png"), animations: "disabled" });
  await page.keyboard.press("Enter");
  await shows("port 4100");
  await until("the finding to end", async () => (await squiggled(page)).length === 0);
});
console.log("done");
