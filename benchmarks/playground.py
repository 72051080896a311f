"""The playground in headless Chromium: seconds to its first verdicts, and from an edit to its own.

Build it first. It needs Chromium and Playwright.
"""

import statistics
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests" / "support"))

from browser import replace_text, served_and_browser  # noqa: E402

SCENE = (ROOT / "scenes" / "dresses.yaml").read_text()
SETTLED = "() => document.querySelectorAll('#findings > li:not(.stale)').length == 8"

if __name__ == "__main__":
    loads, edits = [], []
    for _ in range(3):
        with served_and_browser() as (address, browser):
            page, started = browser.new_page(), time.monotonic()
            page.goto(address)
            page.wait_for_function(SETTLED)
            loads.append(time.monotonic() - started)
            for cost in range(5):
                time.sleep(0.5)
                started = time.monotonic()
                replace_text(page, f"{SCENE}cost: {cost}\n")
                page.wait_for_function(SETTLED)
                edits.append(time.monotonic() - started)
    for name, seconds in (("A cold load", loads), ("An edit", edits)):
        print(f"{name}: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")
