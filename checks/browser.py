"""Checks the labels of the HTML reader's test pages against what Chromium draws.

A page draws its marker if the window looks different with another word in the marker's place.
It needs the `playwright` and `pillow` packages and the `chromium` program. Pages can load nothing.
"""

import io
import shutil
import sys
from pathlib import Path
from urllib.parse import quote

from PIL import Image, ImageChops
from playwright.sync_api import Page, ViewportSize, sync_playwright

PAGES = Path(__file__).resolve().parent.parent / "crates/read/tests/markup/pages.txt"
WINDOW: ViewportSize = {"width": 1280, "height": 800}

# Colours this close, out of 255, cannot be told apart.
FAINTEST_DIFFERENCE = 12


def picture(page: Page, html: str) -> Image.Image:
    page.goto(f"data:text/html,{quote('<!doctype html>' + html)}")
    return Image.open(io.BytesIO(page.screenshot())).convert("L")


def draws_marker(page: Page, html: str) -> bool:
    # Digits are all equally wide, so nothing else moves.
    first, second = (picture(page, html.replace("MARKER", word)) for word in ("808080", "171717"))
    return any(ImageChops.difference(first, second).histogram()[FAINTEST_DIFFERENCE:])


def main() -> None:
    lines = [line.partition(" ") for line in PAGES.read_text(encoding="utf-8").splitlines()]
    cases = [(label == "seen", html) for label, _, html in lines if label in ("seen", "unseen")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=WINDOW, java_script_enabled=False, offline=True)
        wrong = [html for seen, html in cases if draws_marker(page, html) != seen]
    print(f"labels that Chromium agrees with: {len(cases) - len(wrong)} of {len(cases)}")
    if wrong:
        sys.exit("\n".join(f"MISS {html}" for html in wrong))


if __name__ == "__main__":
    main()
