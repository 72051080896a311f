import { fill, make } from "./dom.js";

function row({ name, written, scale }, moved, onMove) {
  const slider = scale && make("input", { type: "range", ariaLabel: `${name}, by slider` });
  const field = make("input", { type: "text", ariaLabel: name, placeholder: written, size: 6 });
  const reset = make("button", { className: "link", ariaLabel: `Reset ${name}` }, "reset");
  if (scale) Object.assign(slider, { min: scale[1], max: scale[2], step: scale[3] });
  const show = (value, source) => {
    if (source !== field) field.value = value;
    if (slider && source !== slider) slider.value = value || scale[0];
    reset.style.visibility = value ? "visible" : "hidden";
  };
  const move = (value, source) => {
    show(value, source);
    onMove(name, value);
  };
  for (const input of [slider, field].filter(Boolean)) {
    input.oninput = () => move(input.value.trim(), input);
  }
  reset.onclick = () => {
    move("");
    (slider || field).focus();
  };
  show(moved[name] ?? "");
  return make(
    "div",
    { className: "slider" },
    make("code", {}, name),
    slider || make("span"),
    field,
    reset,
  );
}

export class Sliders {
  #shown = null;

  constructor(element, onMove) {
    Object.assign(this, { element, onMove });
  }

  forget() {
    this.#shown = null;
    fill(this.element);
  }

  /** For a model that cannot be read, perhaps because of a value that was typed here. */
  showAtLeast(moved) {
    if (this.#shown === null)
      this.show(
        Object.keys(moved).map((name) => ({ name, written: "" })),
        moved,
      );
  }

  /** Nothing is made again unless the parameters changed, or a slider would lose its drag. */
  show(sliders, moved) {
    if (JSON.stringify(sliders) === this.#shown) return;
    this.#shown = JSON.stringify(sliders);
    fill(
      this.element,
      sliders.map((each) => row(each, moved, this.onMove)),
    );
  }
}
