// Pieces of the results, made from rsacheck's answers.
import { make } from "./dom.js";

export function installAdvice(reason) {
  const link = make("a", { href: "#install" }, "Install rsacheck");
  link.onclick = (event) => {
    event.preventDefault(); // the address may hold a model
    document.getElementById("install").focus();
  };
  return make("p", { className: "elsewhere" }, `${reason} `, link, " to run it.");
}

/** An error. If it has a place in a file, that is a button which leads there. */
export function problemLine(problem, goTo) {
  const { file, line, message } = problem;
  const isPlaced = file && !file.startsWith("<");
  const place = { className: "link", onclick: () => goTo(problem) };
  const button = isPlaced && make("button", place, `${file}:${line}`);
  return make("p", { className: "problem" }, button, isPlaced && " ", message);
}

/** What stands in place of an answer that is none, or else null. */
export function refusal({ elsewhere, failure }, goTo) {
  if (elsewhere) return installAdvice(elsewhere);
  return failure ? problemLine(failure, goTo) : null;
}

export function scrolling(label, child) {
  const properties = { className: "scroll", tabIndex: 0, role: "group", ariaLabel: label };
  return make("div", properties, child);
}

function cell([text, probability]) {
  const element = make("td", {}, text);
  if (probability !== null) {
    element.className = probability ? "bar" : "bar quiet";
    element.style.setProperty("--share", `${100 * probability}%`);
  }
  return element;
}

export function grid(caption, header, rows) {
  const head = make(
    "tr",
    {},
    header.map((text) => make("th", { scope: "col" }, text)),
  );
  const body = rows.map(([[label], ...cells]) =>
    make("tr", {}, make("th", { scope: "row" }, label), cells.map(cell)),
  );
  return scrolling(caption, make("table", {}, make("caption", {}, caption), head, body));
}

export function regionBar({ scope, axis, parts }) {
  const stretches = parts.map(({ verdict, from, to }) => {
    const stretch = make("span", { className: verdict });
    Object.assign(stretch.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
    return stretch;
  });
  const entry = ({ verdict, text }) =>
    make("li", {}, make("b", { className: verdict }, verdict), " ", make("code", {}, text));
  return [
    make("div", { className: "region", role: "img", ariaLabel: scope }, stretches),
    make(
      "div",
      { className: "axis quiet" },
      axis.map((text) => make("span", {}, text)),
    ),
    make("ul", { className: "stretches" }, parts.map(entry)),
  ];
}
