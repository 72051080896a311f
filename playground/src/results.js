// Asks rsacheck about a model, one question at a time, and shows each answer as it comes.
import { byId, fill, make } from "./dom.js";
import { FindingRow } from "./finding.js";
import { grid, problemLine, refusal, scrolling } from "./parts.js";
import { Runner } from "./runner.js";
import { Sliders } from "./sliders.js";

const PAUSE_MS = 120; // in typing

export class Results {
  #runner = new Runner(() => this.#showStatus());
  #wanted = new AbortController();
  #rows = new Map();
  #verdicts = [];
  #problems = [];
  #scene = 0;
  #isStopped = false;
  #isPausing = false;
  #model = null;
  #timer;
  #page;
  #sliders;

  /** `page` has `goTo(place)`, `mark(problems)` and `move(parameter, value)`. */
  constructor(page) {
    this.#page = page;
    this.#sliders = new Sliders(byId("sliders"), page.move);
    byId("stop").onclick = () => (this.#isBusy ? this.#stop() : this.check(this.#model));
    byId("scene").onchange = ({ target }) => {
      this.#scene = target.selectedIndex;
      this.#showTables();
    };
  }

  get #isBusy() {
    return this.#runner.isBusy || this.#isPausing;
  }

  forget() {
    this.#rows.clear();
    this.#sliders.forget();
    this.#scene = 0;
    for (const id of ["description", "checked", "findings", "shown", "tables", "equations"]) {
      fill(byId(id));
    }
    byId("scene").hidden = true;
  }

  check(model) {
    this.#abandon();
    this.#model = structuredClone(model);
    this.#isStopped = false;
    this.#isPausing = true;
    this.#verdicts = [];
    for (const row of this.#rows.values()) row.outdate();
    byId("agents").className = "stale";
    this.#timer = setTimeout(() => this.#run(), PAUSE_MS);
    this.#showStatus();
  }

  #abandon() {
    clearTimeout(this.#timer);
    this.#wanted.abort();
    this.#wanted = new AbortController();
  }

  #stop() {
    this.#abandon();
    this.#isStopped = true;
    this.#isPausing = false;
    for (const row of this.#rows.values()) if (!row.isSettled) row.outdate("stopped");
    this.#runner.stop();
  }

  #ask(request) {
    const { files, recent, moved } = this.#model;
    return this.#runner.ask({ ...request, model: { files, recent, moved } }, this.#wanted.signal);
  }

  #report(problems) {
    const distinct = new Map(problems.map((each) => [JSON.stringify(each), each]));
    this.#problems = [...distinct.values()];
    fill(
      byId("problems"),
      this.#problems.map((each) => problemLine(each, this.#page.goTo)),
    );
    this.#page.mark(this.#problems);
  }

  async #run() {
    this.#isPausing = false;
    const outline = await this.#ask({ question: "outline" });
    if (!outline) return;
    this.#report(outline.problems ?? [outline.failure].filter(Boolean));
    if (!outline.findings) {
      if (outline.elsewhere) fill(byId("problems"), refusal(outline));
      this.#sliders.showAtLeast(this.#model.moved);
      for (const row of this.#rows.values()) row.outdate("not run");
      this.#showStatus();
      return;
    }
    fill(byId("description"), outline.description);
    fill(byId("checked"), outline.findings.length ? `in ${outline.file}` : "none yet");
    fill(byId("shown"), `of ${outline.file}`);
    this.#sliders.show(outline.sliders, this.#model.moved);
    const rows = this.#rowsFor(outline.findings);
    for (const [finding, row] of rows.entries()) {
      const answer = await this.#ask({ question: "verdict", finding });
      if (!answer) return;
      row.show(answer, (request) => this.#ask({ ...request, finding }));
      this.#verdicts.push(answer.verdict ?? "not run");
      if (answer.error) this.#report([...this.#problems, answer.error]);
    }
    await this.#showTables();
  }

  #rowsFor(names) {
    const isFirst = this.#rows.size === 0;
    const isSame = JSON.stringify(names) === JSON.stringify([...this.#rows.keys()]);
    const rowFor = (name, place) =>
      this.#rows.get(name) ?? new FindingRow(name, this.#page.goTo, isFirst && place === 0);
    const rows = names.map(rowFor);
    this.#rows = new Map(names.map((name, place) => [name, rows[place]]));
    if (!isSame)
      fill(
        byId("findings"),
        rows.map((row) => row.element),
      );
    return rows;
  }

  async #showTables() {
    const answer = await this.#ask({ question: "tables", scene: this.#scene });
    if (!answer) return;
    const { scenes, scene, trial, tables = [], equations = [] } = answer;
    byId("agents").className = "";
    if (scenes) {
      fill(
        byId("scene"),
        scenes.map((name) => make("option", {}, name || "scene")),
      );
      Object.assign(byId("scene"), { selectedIndex: scene, hidden: scenes.length < 2 });
    }
    const shown = ({ head, header, rows, note }) => {
      const table = rows.length ? grid(head, header, rows) : make("b", {}, head);
      return make("div", {}, table, note && make("p", { className: "quiet" }, note));
    };
    const which = trial && make("p", { className: "quiet" }, `Shown for ${trial}`);
    fill(byId("tables"), refusal(answer, this.#page.goTo) ?? [which, tables.map(shown)]);
    const lines = equations.map((each) => each.join(" ")).join("\n");
    fill(byId("equations"), lines && scrolling("Equations", make("pre", {}, lines)));
    if (answer.failure) this.#page.mark([...this.#problems, answer.failure]);
  }

  #status() {
    const runner = this.#runner;
    if (runner.fault) return `rsacheck could not start here: ${runner.fault}`;
    if (this.#isBusy) return runner.isReady ? "Checking…" : "Starting Python…";
    if (this.#isStopped) return "Stopped";
    const counts = new Map();
    for (const each of this.#verdicts) counts.set(each, (counts.get(each) ?? 0) + 1);
    const tally = [...counts].map(([verdict, count]) => `${count} ${verdict}`).join(", ");
    return tally || (this.#problems.length ? "Not checked: see the error" : "Nothing to check");
  }

  #showStatus() {
    // Later, so that the gap between two questions does not count as the end of the work.
    setTimeout(() => {
      const status = this.#status();
      if (byId("status").textContent !== status) fill(byId("status"), status);
      fill(byId("stop"), this.#isBusy ? "Stop" : "Run again");
    });
  }
}
