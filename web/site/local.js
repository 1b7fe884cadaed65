// Files on the visitor's computer. They are listed and read only when the engine asks.
import { Failure } from "./failure.js";

/** `open` gives the File at a path. One that fails is reported in place of its content. */
const reader = (open) => (paths, most) =>
  Promise.all(
    paths.map(async (path) => {
      try {
        return new Uint8Array(await (await open(path)).slice(0, most).arrayBuffer());
      } catch {
        return "cannot be read by the browser";
      }
    }),
  );

export function oneFile(name, blob) {
  return { request: { kind: "file", name }, blob, read: reader(() => blob) };
}

/** The files of an `<input webkitdirectory>`. */
export function pickedFolder(picked) {
  const files = new Map();
  const folders = new Map();
  for (const file of picked) {
    const parts = file.webkitRelativePath.split("/").slice(1);
    files.set(parts.join("/"), file);
    parts.forEach((name, depth) => {
      const folder = parts.slice(0, depth).join("/");
      if (!folders.has(folder)) folders.set(folder, new Map());
      folders.get(folder).set(name, depth < parts.length - 1);
    });
  }
  return {
    request: { kind: "folder", name: picked[0].webkitRelativePath.split("/")[0] },
    list: (paths) => paths.map((path) => [...folders.get(path)]),
    read: reader((path) => files.get(path)),
  };
}

export async function dropped(entries) {
  if (entries.length > 1) {
    throw new Failure("Drop one folder or one file", "Drop the folder that holds these files.");
  }
  const [root] = entries;
  if (root.isFile) return oneFile(root.name, await called(root, "file"));
  const list = async (path) => {
    try {
      return await entriesOf(path ? await called(root, "getDirectory", path, {}) : root);
    } catch {
      throw new Failure(
        `The browser cannot list ${path || root.name}`,
        "Check that you may read this folder, or use the command line.",
      );
    }
  };
  return {
    request: { kind: "folder", name: root.name },
    list: (paths) => Promise.all(paths.map(list)),
    read: reader(async (path) => called(await called(root, "getFile", path, {}), "file")),
  };
}

async function entriesOf(folder) {
  const batches = folder.createReader();
  const found = [];
  for (;;) {
    const batch = await called(batches, "readEntries");
    if (!batch.length) return found;
    found.push(...batch.map((entry) => [entry.name, entry.isDirectory]));
  }
}

const called = (object, method, ...values) =>
  new Promise((resolve, reject) => object[method](...values, resolve, reject));
