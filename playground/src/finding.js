import { fill, make } from "./dom.js";
import { grid, installAdvice, problemLine, refusal, regionBar, scrolling } from "./parts.js";

/** One finding's row. It outlives an edit, so that it stays open, but its verdict does not. */
export class FindingRow {
  #badge = make("span");
  #numbers = make("code", { className: "numbers" });
  #advice = make("div");
  #facts = make("div");
  #explanation = make("div");
  #region = make("div");
  #range = make("input", { type: "text", spellcheck: false, autocapitalize: "off" });
  #rangeForm;
  #details;
  #goTo;
  #ask = null; // about this finding, once it has a verdict
  #isExplained = false;
  #wantsRegion = false;
  #usualRange = null;

  constructor(name, goTo, isOpen) {
    this.#goTo = goTo;
    const onsubmit = (event) => {
      event.preventDefault();
      this.#wantsRegion = true;
      this.#showRegion();
    };
    const label = make("label", {}, "Where does it hold, for ", this.#range);
    this.#rangeForm = make("form", { onsubmit, hidden: true }, label, make("button", {}, "Show"));
    const title = make("span", { className: "name" }, name);
    const summary = make("summary", {}, this.#badge, " ", title, " ", this.#numbers);
    const body = [this.#facts, this.#rangeForm, this.#region, this.#explanation];
    const ontoggle = () => this.explain();
    this.#details = make("details", { open: isOpen, ontoggle }, summary, body);
    this.element = make("li", {}, this.#details, this.#advice);
    this.outdate();
  }

  get isSettled() {
    return !this.element.classList.contains("stale");
  }

  /** What is left of the last verdict is only there to keep the page from jumping. */
  outdate(label = "checking") {
    this.#ask = null;
    this.#isExplained = false;
    this.element.className = "stale";
    this.#label(label, "pending");
  }

  #label(text, kind) {
    Object.assign(this.#badge, { textContent: text, className: `badge ${kind}` });
  }

  show(answer, ask) {
    this.element.className = "";
    fill(this.#advice, refusal(answer, this.#goTo));
    fill(this.#region);
    this.#rangeForm.hidden = !answer.range;
    if (!answer.verdict) {
      this.#label(answer.failure ? "✗ error" : "not run", answer.failure ? "error" : "pending");
      for (const part of [this.#numbers, this.#facts, this.#explanation]) fill(part);
      return;
    }
    const { verdict, ok, error, summary, message, conditions, scene } = answer;
    this.#label(
      `${ok ? "✓" : "✗"} ${verdict}`,
      ok ? "proved" : verdict === "unknown" ? verdict : "error",
    );
    const expected = answer.expect === "refuted" && (ok ? "as expected" : "expected to be refuted");
    const notes = [expected, conditions].filter(Boolean).join("; ");
    fill(
      this.#numbers,
      summary ?? message,
      notes && make("span", { className: "quiet" }, ` (${notes})`),
    );
    fill(
      this.#facts,
      answer.says && make("p", {}, answer.says),
      answer.claims.map((claim) => make("p", {}, make("code", {}, claim))),
      error ? problemLine(error, this.#goTo) : summary && message && make("p", {}, message),
      !ok && answer.details.map((detail) => make("p", {}, make("code", {}, detail))),
      scene &&
        grid(
          "A counterexample",
          scene[0],
          scene.slice(1).map((row) => row.map((text) => [text, null])),
        ),
      verdict === "unknown" && installAdvice("A browser lacks some ways to a proof."),
    );
    if (!this.#range.value || this.#range.value === this.#usualRange)
      this.#range.value = answer.range ?? "";
    this.#usualRange = answer.range;
    this.#ask = ask;
    fill(this.#explanation);
    this.explain();
  }

  async explain() {
    if (!this.#details.open || !this.#ask || this.#isExplained) return;
    this.#isExplained = true;
    const answer = await this.#ask({ question: "explanation" });
    if (!answer) {
      this.#isExplained = false;
      return;
    }
    const steps = answer.text && scrolling("Explanation", make("pre", {}, answer.text));
    fill(this.#explanation, refusal(answer, this.#goTo) ?? steps);
    if (this.#wantsRegion) this.#showRegion();
  }

  async #showRegion() {
    if (!this.#ask || this.#rangeForm.hidden) return;
    const answer = await this.#ask({ question: "region", over: this.#range.value });
    if (!answer) return;
    const problems = answer.problems?.map((each) => problemLine(each, this.#goTo));
    fill(this.#region, refusal(answer, this.#goTo) ?? [regionBar(answer), problems]);
  }
}
