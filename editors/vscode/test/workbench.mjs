// Starts a real VS Code (code-server) with the packed extension, and a browser to work in it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const patience = 90_000;
const quiet = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};
const browserFlags = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

export async function until(what, condition) {
  for (const end = Date.now() + patience; Date.now() < end; await sleep(100)) {
    if (await condition().catch(() => false)) {
      return;
    }
  }
  throw new Error(`waited in vain for ${what}`);
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Calls `work` with the page. If that fails, a picture of it is left in `scratch`. */
export async function inWorkbench({ vsix, browser, scratch, folder, file, settings }, work) {
  const data = join(scratch, "data");
  // Once a remote window has read the extension's manifest, it takes the path only from the machine.
  const { "agentdiet.path": path, ...others } = settings ?? {};
  const scopes = { User: { ...quiet, ...others }, Machine: { "agentdiet.path": path } };
  for (const [scope, values] of Object.entries(scopes)) {
    mkdirSync(join(data, scope), { recursive: true });
    writeFileSync(join(data, scope, "settings.json"), JSON.stringify(values));
  }
  const folders = ["--user-data-dir", data, "--extensions-dir", join(scratch, "extensions")];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

  const host = `127.0.0.1:${await freePort()}`;
  const flags = [
    "--auth=none",
    `--bind-addr=${host}`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  const server = spawn("code-server", [...folders, ...flags], {
    env,
    detached: true,
    stdio: "ignore",
  });
  let window;
  try {
    await until("code-server", async () => (await fetch(`http://${host}/healthz`)).ok);
    window = await chromium.launch({ executablePath: browser, args: browserFlags });
    const page = await window.newPage({ viewport: { width: 1280, height: 760 } });
    page.setDefaultTimeout(patience);
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${join(folder, file)}`]]);
    await page.goto(`http://${host}/?${new URLSearchParams({ folder, payload })}`);
    await work(page).catch(async (error) => {
      await page.screenshot({ path: join(scratch, "failure.png") });
      throw error;
    });
  } finally {
    await window?.close();
    process.kill(-server.pid);
  }
}

/** Picks a file, or with ">" a command, by its whole label. */
export async function pick(page, query, label = query.replace(/^>/, "")) {
  const row = page.locator(".quick-input-list .label-name").getByText(label, { exact: true });
  await until(label, async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(query, { timeout: 5000 });
    await row.first().click({ timeout: 5000 });
    return true;
  });
}

export async function trust(page) {
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
  await page
    .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
    .first()
    .click();
  await page.getByText("You trust this folder").waitFor();
  await page.keyboard.press("Escape");
}

/** The text in view in the active editor. */
export async function shown(page) {
  const text = await page.locator(".editor-group-container.active .view-lines").first().innerText();
  return text.replaceAll("\u00a0", " ");
}

/** The words that the warnings' squiggles lie under, going by the pixels. */
export function squiggled(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll(".squiggly-warning")].map((squiggle) => {
      const box = squiggle.getBoundingClientRect();
      const lines = squiggle.closest(".monaco-editor").querySelector(".view-lines");
      const walker = document.createTreeWalker(lines, NodeFilter.SHOW_TEXT);
      let words = "";
      while (walker.nextNode()) {
        for (let at = 0; at < walker.currentNode.length; at++) {
          const range = document.createRange();
          range.setStart(walker.currentNode, at);
          range.setEnd(walker.currentNode, at + 1);
          const { x, y, width, height } = range.getBoundingClientRect();
          const [across, down] = [x + width / 2, y + height / 2];
          if (across > box.left && across < box.right && down > box.top && down < box.bottom) {
            words += walker.currentNode.data[at];
          }
        }
      }
      return words;
    }),
  );
}
