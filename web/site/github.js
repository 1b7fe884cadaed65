// A public repository, read without a token: two API calls, then each needed file.
import { Failure, WAY_ON } from "./failure.js";

const { api, raw } = document.documentElement.dataset;
const AT_ONCE = 6;
const MAX_REF_PARTS = 3;
const TIMEOUT_MS = 60_000;
const ADDRESS =
  /^(?:(?:https?:\/\/|ssh:\/\/)?(?:git@|www\.)?github\.com[:/])?([\w-]+)\/([\w.-]+?)(?:\.git)?(?:@(.+)|\/(?:tree|blob|commit)\/(.+)|\/.*)?$/i;

/** The repository in `owner/name`, `owner/name@ref` or a GitHub address, and its possible refs. */
function parse(text) {
  const [, owner, name, ref, rest] = ADDRESS.exec(text.trim().replace(/[?#].*/, "")) ?? [];
  if (!owner || [name, ...(ref ?? rest ?? "").split("/")].some((part) => /^\.\.?$/.test(part))) {
    throw new Failure(
      "That is not a GitHub repository",
      "Type owner/name, or paste an address that starts with https://github.com/. " +
        "For a repository elsewhere, choose its folder.",
    );
  }
  // In an address, nothing shows where a branch with slashes ends and the path begins.
  const parts = rest?.split("/").filter(Boolean).slice(0, MAX_REF_PARTS);
  const refs = parts?.map((_, index) => parts.slice(0, index + 1).join("/"));
  return { repo: `${owner}/${name}`, refs: refs ?? [ref ? encodePath(ref) : "HEAD"] };
}

const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");

export async function onGitHub(text, signal, progress) {
  const { repo: typed, refs } = parse(text);
  progress(`Asking GitHub for the files of ${typed}`);
  const { ref, commit, base } = await findCommit(typed, refs, signal);
  const listing = await get(`${base}/git/trees/${commit}?recursive=1`, signal);
  const { tree, truncated, url } = JSON.parse(decode(bodyOf(listing)));
  if (truncated) {
    throw new Failure(
      "This repository is too large to read from GitHub",
      `GitHub lists only some of its files, and the others would look missing. ${WAY_ON}`,
    );
  }
  const repo = /\/repos\/([\w-]+\/[\w.-]+)\/git\//.exec(url)?.[1] ?? typed; // its name today
  const link = ref === "HEAD" ? repo : `${repo}@${decodeURIComponent(ref)}`;
  return {
    request: { kind: "github", name: link.replace(/(@[0-9a-f]{7})[0-9a-f]{33}$/, "$1"), tree },
    link,
    commit,
    read: reader(`${raw}${repo}/${commit}/`),
  };
}

/** Also the repository's address in the API. Each redirect from an old name costs a request. */
async function findCommit(repo, refs, signal) {
  for (const ref of refs) {
    const headers = { accept: "application/vnd.github.sha" };
    const reply = await get(`${api}repos/${repo}/commits/${ref}`, signal, headers);
    if (reply.status === 404) {
      throw new Failure(
        `GitHub has no public repository named ${repo}`,
        "Check the spelling. If it is private, choose its folder: nothing leaves your computer.",
      );
    }
    if (reply.status === 409) {
      throw new Failure(`${repo} is empty`, "It has no commits yet. Try another repository.");
    }
    if (reply.status !== 422) {
      const base = /^.*?\/(?:repositories\/\d+|repos\/[^/]+\/[^/]+)/.exec(reply.url)[0];
      return { ref, commit: decode(bodyOf(reply)).trim(), base };
    }
  }
  throw new Failure(
    `${repo} has no branch, tag or commit named ${refs[0]}`,
    `Check the spelling, or type just ${repo} for its default branch.`,
  );
}

/** Keeps what it has read, so that a second try asks only for the rest. */
function reader(folder) {
  const contents = new Map();
  return async (paths, _most, { signal, progress, askFirst }) => {
    const wanted = paths.filter((path) => !contents.has(path));
    await askFirst(wanted.length);
    const waiting = wanted.values(); // shared, so that each path is taken once
    let done = 0;
    const work = async () => {
      for (const path of waiting) {
        progress(`Reading from GitHub: ${done} of ${wanted.length} files`, done / wanted.length);
        contents.set(path, bodyOf(await get(folder + encodePath(path), signal)));
        done++;
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    return paths.map((path) => contents.get(path));
  };
}

async function get(url, signal, headers = {}) {
  try {
    const response = await fetch(url, {
      headers,
      credentials: "omit",
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const body = new Uint8Array(await response.arrayBuffer());
    return { status: response.status, headers: response.headers, url: response.url, body };
  } catch {
    throw new Failure(
      "The connection to GitHub was lost",
      `You may be offline, or GitHub may be limiting your requests. ${WAY_ON}`,
      { canRetry: true },
    );
  }
}

const decode = (bytes) => new TextDecoder().decode(bytes);

function bodyOf({ status, headers, body }) {
  if (status === 200) return body;
  const isSpent = headers.get("x-ratelimit-remaining") === "0";
  const wait = Number(headers.get("retry-after"));
  if (status === 429 || (status === 403 && (isSpent || wait || /rate limit/i.test(decode(body))))) {
    const reset = isSpent ? Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000 : 0;
    const minutes = Math.ceil((wait || reset) / 60);
    const when = minutes > 1 ? `in ${minutes} minutes` : "in a minute, or later";
    throw new Failure(
      "GitHub's rate limit was reached",
      `GitHub allows few requests to visitors who are not signed in. Try again ${when}. ${WAY_ON}`,
      { canRetry: true },
    );
  }
  throw new Failure(`GitHub answered with error ${status}`, WAY_ON, { canRetry: true });
}
