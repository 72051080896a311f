// The menu, the files' tabs and the buttons. Whatever is edited becomes a draft of its own, so
// opening an example, a link or a file never replaces any work.
import { byId, fill, make } from "./dom.js";
import { Editor } from "./editor.js";
import { asFile, asModel, drafts, fromFiles, fromLink, isLink, linkTo } from "./models.js";
import { Results } from "./results.js";

const FIRST = "Library/dresses";
const LINKED = "link";
const LAST_OPEN = "rsacheck:open";

let model;
let key; // a draft's, an example's or LINKED
let problems = [];

const editor = new Editor(byId("editor"), (text) => {
  model.files[model.recent[0]] = text;
  changed();
});
const results = new Results({
  goTo(place) {
    if (!(place.file in model.files)) return;
    if (place.file !== model.recent[0]) openFile(place.file);
    editor.goTo(place);
  },
  mark(found) {
    problems = found;
    editor.mark(problems);
    markTabs();
  },
  move(parameter, value) {
    if (value) model.moved[parameter] = value;
    else delete model.moved[parameter];
    changed();
  },
});
const menu = await (await fetch("examples.json")).json();
const examples = new Map(
  Object.entries(menu).flatMap(([group, each]) =>
    each.map((one) => [`${group}/${one.title}`, one]),
  ),
);

function tell(...message) {
  fill(byId("notice"), message);
}

/** A browser may refuse to store anything, or be full. */
function stored(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

function showMenu() {
  const option = (value, text) => make("option", { value }, text);
  const when = (each) =>
    drafts.begun(each).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const keys = new Set(
    [...[key].filter(drafts.isKey), ...stored(drafts.keys, [])].sort().reverse(),
  );
  const title = (each) => (each === key ? model.title : stored(() => drafts.read(each).title, "?"));
  const own = [...keys].map((each) => option(each, `${title(each)} (${when(each)})`));
  const groups = Object.entries(menu).map(([label, each]) =>
    make(
      "optgroup",
      { label },
      each.map(({ title }) => option(`${label}/${title}`, title)),
    ),
  );
  fill(
    byId("menu"),
    key === LINKED && option(LINKED, `From a link: ${model.title}`),
    own.length > 0 && make("optgroup", { label: "Your work" }, own),
    groups,
  );
  byId("menu").value = key;
  byId("delete").hidden = !drafts.isKey(key);
}

function markTabs() {
  for (const tab of byId("tabs").children) {
    tab.ariaPressed = String(tab.value === model.recent[0]);
    tab.className = problems.some((each) => each.file === tab.value) ? "error" : "";
  }
}

function showFiles() {
  const tab = (value) => make("button", { value, onclick: () => openFile(value) }, value);
  fill(byId("tabs"), Object.keys(model.files).sort().map(tab));
  byId("remove").disabled = model.recent.length < 2;
  showOpenFile();
}

function showOpenFile() {
  editor.show(model.recent[0], model.files[model.recent[0]]);
  editor.mark(problems);
  markTabs();
}

function openFile(path) {
  model.recent = [path, ...model.recent.filter((each) => each !== path)];
  showOpenFile();
  if (drafts.isKey(key)) keep();
  results.check(model);
}

function keep() {
  if (stored(() => (drafts.write(key, model), true), false)) return;
  tell("This browser cannot store your work, so a reload would lose it. Use Save.");
}

function settleOn(newKey) {
  key = newKey;
  if (key !== LINKED) {
    if (isLink(location.hash)) history.pushState(null, "", location.pathname + location.search);
    stored(() => [sessionStorage, localStorage].forEach((each) => each.setItem(LAST_OPEN, key)));
  }
  showMenu();
}

function changed() {
  if (!drafts.isKey(key)) settleOn(drafts.newKey());
  keep();
  results.check(model);
}

function open(newModel, newKey) {
  model = newModel;
  problems = [];
  tell();
  settleOn(newKey);
  editor.forget();
  results.forget();
  showFiles();
  results.check(model);
}

function openByKey(wanted) {
  const draft = drafts.isKey(wanted) && stored(() => drafts.read(wanted));
  if (draft) return open(draft, wanted);
  const found = examples.has(wanted) ? wanted : FIRST;
  const recent = found === FIRST ? ["scenes/dresses.yaml"] : [];
  return open(asModel({ ...examples.get(found), recent }), found);
}

async function openAddress() {
  const last = stored(() => sessionStorage.getItem(LAST_OPEN) ?? localStorage.getItem(LAST_OPEN));
  try {
    if (isLink(location.hash)) open(await fromLink(location.hash), LINKED);
    else if (!model || key === LINKED) openByKey(last ?? FIRST);
  } catch (error) {
    if (!model) openByKey(last ?? FIRST);
    tell(`That link cannot be opened: ${error.message}.`);
  }
}

function askForPath(question, suggestion) {
  const path = prompt(question, suggestion)?.trim();
  if (path in model.files && path !== suggestion) tell(`There is already a file called ${path}.`);
  return path && !(path in model.files) ? path : null;
}

/** Adds a file if `path` is given, and removes the open one if `replaces`. */
function changeFiles(path, text, replaces) {
  if (replaces) delete model.files[model.recent.shift()];
  if (path) {
    model.files[path] = text;
    model.recent.unshift(path);
  }
  showFiles();
  changed();
}

byId("add").onclick = () => {
  const path = askForPath("The new file's path, such as findings/mine.yaml", "");
  if (path) changeFiles(path, "", false);
};
byId("rename").onclick = () => {
  const path = askForPath("This file's new path", model.recent[0]);
  if (path) changeFiles(path, model.files[model.recent[0]], true);
};
byId("remove").onclick = () => {
  if (confirm(`Remove ${model.recent[0]} from this model?`)) changeFiles(null, "", true);
};
byId("menu").onchange = ({ target }) => openByKey(target.value);
byId("delete").onclick = () => {
  if (!confirm(`Delete your “${model.title}” from this browser?`)) return;
  stored(() => drafts.remove(key));
  openByKey(FIRST);
};
for (const kind of ["files", "folder"]) {
  const chooser = byId(`${kind}-chooser`);
  byId(`open-${kind}`).onclick = () => chooser.click();
  chooser.onchange = async () => {
    try {
      if (!chooser.files.length) return;
      open(await fromFiles([...chooser.files]), drafts.newKey());
      keep();
    } catch (error) {
      tell(`That cannot be opened: ${error.message}.`);
    } finally {
      chooser.value = "";
    }
  };
}
byId("save").onclick = () => {
  const file = asFile(model);
  make("a", { href: URL.createObjectURL(file), download: file.name }).click();
  if (Object.keys(model.moved).length) tell("The files are saved without the sliders' values.");
};
byId("share").onclick = async () => {
  const field = make("input", { value: linkTo(model), readOnly: true, ariaLabel: "The link" });
  const isCopied = await navigator.clipboard?.writeText(field.value).then(
    () => true,
    () => false,
  );
  tell(isCopied ? "Copied. " : "", "This link holds the whole model: ", field);
  field.select();
};
addEventListener("hashchange", openAddress);
addEventListener("storage", (event) => {
  if (event.key === key && event.newValue)
    openByKey(key); // another tab has edited this draft
  else if (model) showMenu();
});
await openAddress();
