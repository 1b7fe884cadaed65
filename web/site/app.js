// Connects the controls to the engine. The page is in one state: start, working, failed or report.
import { Engine } from "./engine.js";
import { Failure } from "./failure.js";
import { onGitHub } from "./github.js";
import { dropped, oneFile, pickedFolder } from "./local.js";
import { askKind, pasted } from "./paste.js";
import { clearReport, updateReport } from "./report.js";

const $ = (id) => document.getElementById(id);
const later = $("later"); // the state of the steps after the first. It moves into each report
const TITLE = document.title;
const MAX_FILES_UNASKED = 200; // from GitHub, once there is a report to read
const LOCAL = "?local";
let running = new AbortController();
let retry;
let lastLocal; // opens the folder or file again, after Back and Forward
let isFromAddress = false;
let loading = 0;
let isWaitingForEngine = false;

const engine = new Engine((state) => {
  loading = state;
  document.body.dataset.engine = typeof state === "number" ? "loading" : state;
  if (isWaitingForEngine) showLoading();
});

function showLoading() {
  if (loading < 1) progress("Downloading the checker, about 9 MB", loading);
  else progress(loading === "ready" ? "Finding the instruction files" : "Starting the checker");
}

function progress(text, share) {
  $("step").textContent = $("later-step").textContent = text;
  if (share === undefined) $("bar").removeAttribute("value");
  else $("bar").value = share;
}

function show(state, focused) {
  document.body.dataset.state = state;
  if (state !== "report") {
    $("report").before(later);
    clearReport();
    document.title = TITLE;
  }
  $(focused)?.focus({ preventScroll: state === "report" });
}

function setAddress(query) {
  const address = location.pathname + query;
  // A link that only needs respelling keeps its entry, or Back would lead to it again.
  if (location.search !== query) {
    history[isFromAddress ? "replaceState" : "pushState"](null, "", address);
  }
  isFromAddress = false;
  shownQuery = location.search;
}

const hasReport = () => document.body.dataset.state === "report";

/** `open` gives the source. Starting a check stops the one before. */
function check(open) {
  $("kind-question").textContent = "";
  isFromAddress = false;
  show("working", "cancel");
  run(open);
}

async function run(open) {
  running.abort();
  const controller = new AbortController();
  const { signal } = controller;
  running = controller;
  retry = () => check(open);
  const tell = (...values) => {
    if (signal.aborted) return;
    isWaitingForEngine = false;
    progress(...values);
  };
  tell("Starting");
  later.dataset.state = "pending";
  try {
    const source = await open(signal, tell);
    signal.throwIfAborted();
    isWaitingForEngine = true;
    showLoading();
    const answers = {
      ...source,
      progress: tell,
      read: (paths, most) => source.read(paths, most, { signal, progress: tell, askFirst }),
      show(report) {
        showReport(source, report);
        retry = () => run(() => source); // the report stays, and so do the files that were read
      },
    };
    await finish(source, await engine.analyse(answers, signal));
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  } finally {
    controller.abort(); // requests that are still under way
  }
}

async function finish(source, { error, needsKind }) {
  if (error) throw new Failure("This cannot be checked as it is", error);
  later.dataset.state = "done";
  if (needsKind) {
    await askKind(source.request.name, source.blob);
    show("start", "name");
  }
}

/** So many requests could use up what GitHub allows the visitor, so that is their choice. */
async function askFirst(count) {
  if (count <= MAX_FILES_UNASKED || !hasReport()) return;
  $("read-more").textContent = `Read ${count.toLocaleString("en")} more files from GitHub`;
  later.dataset.state = "asking";
  await new Promise((resolve) => {
    $("read-more").onclick = resolve;
  });
  later.dataset.state = "pending";
}

function showReport(source, { content, page, json }) {
  updateReport(content);
  $("next").append(later);
  offer("save-page", page, "text/html");
  offer("save-json", json, "application/json");
  if (hasReport()) return;
  setAddress(addressOf(source));
  $("share").hidden = location.search === LOCAL;
  $("commit").textContent = source.commit ? `At commit ${source.commit.slice(0, 7)}` : "";
  document.title = `${source.request.name}: agentdiet`;
  show("report", "report");
  scrollTo(0, 0);
  $(location.hash.slice(1))?.scrollIntoView();
}

function addressOf({ link, request }) {
  if (link) return `?repo=${encodeURIComponent(link).replace(/%2F|%40/g, decodeURIComponent)}`;
  return request.kind === "example" ? "?example" : LOCAL;
}

function offer(id, text, type) {
  $(id).hidden = !text;
  URL.revokeObjectURL($(id).href);
  $(id).href = URL.createObjectURL(new Blob([text], { type }));
}

/** A report that is already shown stays. */
function showFailure(error) {
  const isKnown = error instanceof Failure;
  if (!isKnown) console.error(error);
  const cause = error.message.trim().split("\n").at(-1);
  const title = isKnown ? error.message : "The check stopped unexpectedly";
  const advice = isKnown
    ? error.advice
    : `Try again, or use the command line. The cause was: ${cause}`;
  if (hasReport()) {
    $("later-failure").textContent = `${title}. ${advice}`;
    later.dataset.state = "stopped";
    return;
  }
  $("failure-title").textContent = title;
  $("failure-advice").textContent = advice;
  $("retry").hidden = isKnown && !error.canRetry;
  show("failed", "failure");
}

function checkRepository(text) {
  $("repo").value = text;
  check((signal, tell) => onGitHub(text, signal, tell));
}

function checkLocal(open) {
  $("repo").value = "";
  lastLocal = open;
  check(open);
}

function checkExample() {
  $("repo").value = "";
  check(() => ({ request: { kind: "example", name: "plant-shop" } }));
}

function reset() {
  isFromAddress = false;
  running.abort();
  setAddress("");
  show("start", "repo");
}

let shownQuery;
function followAddress() {
  if (shownQuery === location.search) return; // a jump within the report
  shownQuery = location.search;
  const query = new URLSearchParams(location.search);
  if (query.get("repo")) checkRepository(query.get("repo"));
  else if (query.has("example")) checkExample();
  else if (query.has("local") && lastLocal) checkLocal(lastLocal);
  else {
    running.abort();
    if (query.has("local")) history.replaceState(null, "", location.pathname);
    shownQuery = location.search;
    show("start");
  }
  isFromAddress = Boolean(location.search);
}

async function copy(button, text) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Not allowed to copy";
  }
  setTimeout(() => {
    button.textContent = button.dataset.label;
  }, 2000);
}

$("github").onsubmit = (event) => {
  event.preventDefault();
  checkRepository($("repo").value);
};
$("paste").onsubmit = (event) => {
  event.preventDefault();
  const file = pasted();
  checkLocal(() => oneFile(...file));
};
$("pick").onclick = $("pick-instead").onclick = () => $("folder").click();
$("folder").onchange = () => {
  const files = [...$("folder").files];
  $("folder").value = ""; // so that the same folder can be picked again
  if (files.length) checkLocal(() => pickedFolder(files));
};
$("example").onclick = checkExample;
$("cancel").onclick = $("again").onclick = reset;
$("retry").onclick = $("resume").onclick = () => retry();
$("share").onclick = () => copy($("share"), location.href);
for (const button of document.querySelectorAll(".copy")) {
  button.onclick = () => copy(button, button.previousElementSibling.textContent);
}

document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  const items = [...event.dataTransfer.items];
  const entries = items.map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return;
  event.preventDefault();
  checkLocal(() => dropped(entries));
};
window.onpopstate = followAddress;
followAddress();
