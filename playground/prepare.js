// The part of the build that needs the browser's own Python: bytecode, the parser's tables and
// the menu. Without the first two, starting takes twice as long.
import { loadPyodide } from "pyodide";

const python = await loadPyodide();
for (const [index, place] of ["/site", "/docs", "/dist"].entries()) {
  python.mountNodeFS(place, process.argv[2 + index]);
}
try {
  python.runPython(`
import compileall, json, sys
from pathlib import Path

if not compileall.compile_dir("/site", legacy=True, quiet=1, force=True):
    raise SystemError("a package does not compile")
for source in list(Path("/site").rglob("*.py")):
    source.unlink()
sys.path.insert(0, "/site")

from rsacheck.interfaces.playground import examples

tutorial = Path("/docs/tutorial.md").read_text()
menu = {"Tutorial": [*examples.tutorial_steps(tutorial)], "Library": [*examples.library_models()]}
Path("/dist/examples.json").write_text(json.dumps(menu))
`);
} catch (error) {
  console.error(error.message); // or Node would print all of Pyodide's one line of source
  process.exit(1);
}
