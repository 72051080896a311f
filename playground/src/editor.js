import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--proved)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
]);

/** One file at a time. Tab is left to the browser, so that the keyboard can leave the editor. */
export class Editor {
  #states = new Map(); // by file, for its history of edits
  #file = null;
  #extensions;
  #view;

  constructor(parent, onEdit) {
    this.#extensions = [
      basicSetup,
      yaml(),
      syntaxHighlighting(colours),
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The open file" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onEdit(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  forget() {
    this.#states.clear();
    this.#file = null;
  }

  show(file, text) {
    this.#states.set(this.#file, this.#view.state);
    const known = this.#states.get(file);
    const fresh = () => EditorState.create({ doc: text, extensions: this.#extensions });
    this.#view.setState(known?.doc.toString() === text ? known : fresh());
    this.#file = file;
  }

  #stretch({ line, column, width = 1 }) {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    const offset = (count) => from + [...text].slice(0, count).join("").length; // Python's count
    return { from: offset(column - 1), to: offset(column - 1 + width) };
  }

  mark(problems) {
    const marks = problems
      .filter((each) => each.file === this.#file)
      .map((each) => ({ ...this.#stretch(each), severity: "error", message: each.message }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  goTo(place) {
    this.#view.dispatch({ selection: { anchor: this.#stretch(place).from }, scrollIntoView: true });
    this.#view.focus();
  }
}
