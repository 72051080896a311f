// Runs rsacheck, and answers one request at a time.
import { loadPyodide } from "./pyodide/pyodide.mjs";

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
  return response.arrayBuffer();
}

async function start() {
  const [python, packages] = await Promise.all([loadPyodide(), download("packages.zip")]);
  python.unpackArchive(packages, "zip", { extractDir: "/site" });
  return python.runPython(`
import gc, sys

# Without the working folder, so that no file from a link is ever imported.
sys.path[:] = ["/site", *filter(lambda each: each.startswith("/lib/"), sys.path)]
sys.set_int_max_str_digits(0)
gc.set_threshold(100_000, 10, 10)

from rsacheck.interfaces.playground.requests import answer
answer
`);
}

try {
  const answer = await start();
  onmessage = ({ data }) => {
    try {
      postMessage({ answer: JSON.parse(answer(JSON.stringify(data), "/tmp/model")) });
    } catch (error) {
      // Python cannot go on once the browser's own stack or memory has run out.
      postMessage(error.type ? { fault: error.message } : { exhausted: true });
    }
  };
  postMessage({ ready: true });
} catch (error) {
  postMessage({ fault: error.message });
}
