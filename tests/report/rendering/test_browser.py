"""The viewer and the report page in a real Chromium, where there is one."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from inspect_ai.log import bundle_log_dir
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
EATEN_BY_MARKDOWN = ["[]()", "[<>](())", "[[]]({})", "[<>](()"]

pytestmark = pytest.mark.skipif(CHROMIUM is None and not os.environ.get("CI"), reason="no Chromium on PATH")


@pytest.fixture
def logs(run, tmp_path):
    (tmp_path / "items.txt").write_text("\n".join([*EATEN_BY_MARKDOWN, "([)]"]))
    run("dyck_language_errors", "dyck/shortcut", {"dataset": str(tmp_path / "items.txt"), "language": "zh"})
    return tmp_path / "logs"


@contextmanager
def opened(folder, name):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
            page.set_viewport_size({"width": 1500, "height": 1400})
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(f"http://127.0.0.1:{server.server_port}/{name}")
            yield page, requests
    finally:
        server.shutdown()
        server.server_close()


def test_the_viewer_shows_brackets_and_chinese_as_they_are(logs, tmp_path):
    bundle_log_dir(str(logs), str(tmp_path / "site"))
    with opened(tmp_path / "site", f"index.html#/logs/{next(logs.iterdir()).name}") as (page, _):
        body = page.locator("body")
        expect(body).to_contain_text("0000-zh-valid", timeout=60_000)
        for sequence in EATEN_BY_MARKDOWN:
            expect(page.get_by_role("gridcell", name=sequence, exact=True)).to_be_visible()
        page.get_by_text("0004-zh-wrong_closer").click()
        expect(body).to_contain_text("序列：([)]")
        page.get_by_role("tab", name="Scoring").click()
        expect(body).to_contain_text("the ) at position 3 does not close the [ at position 2")


@pytest.mark.slow
def test_the_report_page_loads_nothing_else_and_fits_a_phone(logs, ten_models, dyck, tmp_path):
    dyck("report", logs, ten_models, "--html", tmp_path / "report.html")
    with opened(tmp_path, "report.html") as (page, requests):
        expect(page.locator("mark")).to_have_text(")")
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        expect(page.locator("details", has_text="The other pairs (36)").locator("table")).to_be_hidden()
