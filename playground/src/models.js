// A model is { title, files, recent, moved }: texts by path, the paths with the open one first,
// and the values of the sliders that were moved. Here it is stored, linked to, opened and saved.
import { deflateSync, Inflate, strToU8, unzipSync, zipSync } from "fflate";

const MOST_BYTES = 5_000_000;
const MOST_FILES = 1000;
const TOO_LARGE = "it is past 5 MB or 1,000 files";
const DRAFT = "rsacheck:draft:";
const LINK = "#model=";
const TEXT_FILE = /\.(ya?ml|[ct]sv|txt|dat|tab|jsonl?|p?cfg|arpa)$/i;

function texts(given) {
  const entries = Object.entries(given ?? {});
  if (entries.some(([, text]) => typeof text !== "string")) throw new Error("it holds no model");
  return Object.assign(Object.create(null), Object.fromEntries(entries));
}

/** A sound copy of what may have come from anywhere. */
export function asModel({ title, files, recent, moved }) {
  const paths = Object.keys(texts(files));
  if (!paths.length) throw new Error("it holds no YAML file or table");
  if (paths.length > MOST_FILES) throw new Error(TOO_LARGE);
  const first = Array.isArray(recent) ? recent.filter((each) => paths.includes(each)) : [];
  return {
    title: String(title).slice(0, 60),
    files: texts(files),
    recent: [...new Set([...first, ...paths])],
    moved: texts(moved),
  };
}

const decoded = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);

// Each draft has a key of its own, so that two tabs do not overwrite each other's.
export const drafts = {
  newKey: () => `${DRAFT}${Date.now()}-${Math.random().toString(36).slice(2, 6)}`,
  isKey: (key) => key.startsWith(DRAFT),
  keys: () => Object.keys(localStorage).filter(drafts.isKey).sort().reverse(),
  begun: (key) => new Date(parseInt(key.slice(DRAFT.length), 10)),
  read: (key) => asModel(JSON.parse(localStorage.getItem(key))),
  write: (key, model) => localStorage.setItem(key, JSON.stringify(model)),
  remove: (key) => localStorage.removeItem(key),
};

export const isLink = (hash) => hash.startsWith(LINK);

export function linkTo(model) {
  const bytes = deflateSync(strToU8(JSON.stringify(model)), { level: 9 });
  const packed = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const safe = packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(LINK + safe, location.href).href;
}

export async function fromLink(hash) {
  const parts = [];
  let size = 0;
  const inflater = new Inflate((part) => {
    parts.push(part);
    size += part.length;
  });
  let whole;
  try {
    const packed = atob(hash.slice(LINK.length).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
    // A little at a time, since a short link can unpack to gigabytes.
    for (let start = 0; start < bytes.length && size <= MOST_BYTES; start += 1000) {
      inflater.push(bytes.subarray(start, start + 1000), start + 1000 >= bytes.length);
    }
    whole = JSON.parse(decoded(await new Blob(parts).arrayBuffer()));
  } catch {
    throw new Error(size > MOST_BYTES ? TOO_LARGE : "it is damaged, or was cut short");
  }
  return asModel(whole ?? {});
}

/** The model in some chosen files: loose ones, those of a folder, or ZIP archives. */
export async function fromFiles(chosen) {
  const files = Object.create(null);
  let size = 0;
  const admit = (bytes) => {
    size += bytes;
    if (size > MOST_BYTES) throw new Error(TOO_LARGE);
    return true;
  };
  const isVisible = (path) => !/(^|\/)(\.|__MACOSX|$)/.test(path);
  const add = (path, bytes) => {
    if (path in files) throw new Error(`two of the files are called ${path}`);
    try {
      files[path] = decoded(bytes);
    } catch {
      throw new Error(`${path} is not UTF-8 text`);
    }
  };
  for (const file of chosen) {
    const within = file.webkitRelativePath.replace(/^[^/]*\//, "");
    if (within && !(isVisible(within) && TEXT_FILE.test(within))) continue;
    admit(file.size);
    const bytes = new Uint8Array(await file.arrayBuffer());
    if (/\.zip$/i.test(file.name)) {
      const filter = ({ name, originalSize }) => isVisible(name) && admit(originalSize);
      for (const entry of Object.entries(unzipSync(bytes, { filter }))) add(...entry);
    } else add(within || file.name, bytes);
  }
  const title = chosen[0].webkitRelativePath.split("/")[0] || chosen[0].name.replace(/\.\w+$/, "");
  const recent = Object.keys(files).filter((path) => /\.ya?ml$/i.test(path));
  return asModel({ title, files, recent });
}

/** One file as it is, or several as a ZIP archive. */
export function asFile({ title, files }) {
  const entries = Object.entries(files);
  if (entries.length === 1) return new File([entries[0][1]], entries[0][0].split("/").pop());
  const inside = (path) => path.replace(/(^|[/\\])(\.\.[/\\])+/g, "$1").replace(/^[/\\]+/, "");
  const archive = zipSync(Object.fromEntries(entries.map(([p, t]) => [inside(p), strToU8(t)])));
  return new File([archive], `${title}.zip`);
}
