"""The built playground, served on this machine and opened in Chromium."""

import functools
import http.server
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

DIST = Path(__file__).parents[2] / "playground" / "dist"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *message):
        pass


@contextmanager
def served_and_browser():
    """The page is in a folder of the site, as it is on GitHub Pages."""
    from playwright.sync_api import sync_playwright

    handler = functools.partial(_Quiet, directory=DIST.parent)
    with http.server.ThreadingHTTPServer(("localhost", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            try:
                yield f"http://localhost:{server.server_port}/dist/", browser
            finally:
                browser.close()
                server.shutdown()


def replace_text(page, text):
    page.locator(".cm-content").focus()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)
