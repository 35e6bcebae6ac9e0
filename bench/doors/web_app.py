"""The web app in Chromium, from the click until the result is on the page."""

import re
import shutil

from playwright.sync_api import Locator, Page, sync_playwright

from doors import MEMORY, SQL, Material, Steps
from harness import Setup
from inputs import ANSWER, QUESTION
from serving import EMAIL, PASSWORD, Server, served


def steps(setup: Setup, material: Material) -> Steps:
    with served(setup, {}) as server, sync_playwright() as playwright:
        server.allow_notes()
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(base_url=f"http://{server.address}", reduced_motion="reduce")
        page.set_default_timeout(30_000)
        yield from Person(page).uses(server, material)


class Person:
    def __init__(self, page: Page) -> None:
        self.page = page

    def uses(self, server: Server, material: Material) -> Steps:
        page = self.page
        page.goto("/")
        self.fill("E-mail", EMAIL)
        self.fill("Password", PASSWORD)
        self.press("Sign in")
        page.get_by_role("button", name="Choose files").wait_for()

        def add() -> None:
            with page.expect_file_chooser() as chooser:
                self.press("Choose files")
            chooser.value.set_files(list(material.folder.iterdir()))
            self.shown(page.get_by_text("3 files added"))
            server.wait_for_uploads(server.call("collections")["items"][0]["id"])

        yield "add and index", add
        yield "chat", self.ask

        def open_citation() -> None:
            self.press(re.compile(ANSWER))
            self.shown(page.locator(".pane .box"))

        yield "open a citation", open_citation

        collection = server.call("collections")["items"][0]["id"]
        sources = server.call(f"collections/{collection}/sources")["items"]
        views = {source["source"]: f"source/{source['revision_id']}" for source in sources}
        yield "list sources", lambda: self.visit(f"collection/{collection}", "main .list")
        yield "view a source", lambda: self.visit(views["papers.pdf"], "main .side img")
        yield "scan", lambda: self.visit("inbox", "main .list")
        self.visit(f"collection/{collection}/tables", "main td")
        yield "sql", self.query
        self.visit(views["offer.txt"], "mark.flagged")
        yield "release", lambda: self.goes_through("Release…", "Release", until="Released by")

        server.call("notebooks", {"name": "Findings"})
        page.goto("/")
        self.press("Save")
        self.press("Save the answer to Findings")

        def save_note() -> str:
            reply = self.ask()
            self.goes_through("Review the note", "Approve and save", until="Open the note")
            return reply

        yield "ask and save a note", save_note
        self.visit("memory", "main .empty")
        self.press("Add")
        page.locator("dialog textarea").fill(MEMORY)
        yield "remember", lambda: self.goes_through("Save", until="Clear all")
        self.visit(f"collection/{collection}", "main .list")
        page.get_by_role("button", name="More actions").first.click()
        self.press("Delete")
        yield "delete", lambda: self.goes_through("Delete", until="New notebook")

    def ask(self) -> str:
        reply = self.page.locator(".reply").nth(self.page.locator(".reply").count())
        self.fill("Ask a question", QUESTION)
        self.page.keyboard.press("Enter")
        self.shown(reply.locator(".actions"))
        return reply.inner_text()

    def query(self) -> str:
        # Named anew each time, so that the last result is not taken for this one.
        column = f"total_{self.page.evaluate('Date.now()')}"
        self.fill("Query", SQL.replace(" FROM", f" AS {column} FROM"))
        self.press("Run")
        return self.shown(self.page.locator("main table", has_text=column))

    def visit(self, address: str, selector: str) -> str:
        self.page.goto("about:blank")
        self.page.goto(f"/#/{address}")
        return self.shown(self.page.locator(selector))

    def goes_through(self, *buttons: str, until: str) -> None:
        for button in buttons:
            self.press(button)
        self.shown(self.page.get_by_text(until))

    def fill(self, label: str, text: str) -> None:
        self.page.get_by_label(label, exact=True).fill(text)

    def press(self, name: str | re.Pattern[str]) -> None:
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def shown(self, locator: Locator) -> str:
        # Playwright's own wait backs off to half a second, which would be most of what is timed.
        for _ in range(3_000):
            if locator.first.is_visible():
                return locator.first.inner_text()
            self.page.wait_for_timeout(10)
        raise TimeoutError(f"{locator} was never shown")
