from urllib.parse import urlencode

from benchmarks.report import READY

HOSTILE = {
    "Crimson Covenant": """</script><img src=x id=injected> "$x^$" 'a' & {{7*7}} #?%20""",
    "Leech King's Chalice": "__proto__",
    "Morwen, Queen of Feasts": "<b id=injected>Morwen</b> \\ Ætherqueen",
    "Whenever you gain life": "<!--<script><u id=injected>Whenever</u> you gain life",
    "a source": "<i id=injected>source</i>",
    "no card": "<s id=injected>nameless</s>",
}


class Visitor:
    def __init__(self, page):
        self.page, self.problems = page, []
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("requestfailed", lambda request: self.problems.append(request.url))
        page.on("request", self._note_request)

    def _note_request(self, request):
        if not request.url.startswith(("file:", "data:")):
            self.problems.append(request.url)

    def open(self, folder, path, **query):
        self.page.goto(f"{(folder.report / path).as_uri()}?{urlencode(query)}")
        self.page.wait_for_function(READY)
        return self.page

    def search(self, text):
        self.page.fill("#search input", text)
        with self.page.expect_navigation():
            self.page.press("#search input", "Enter")
        self.page.wait_for_function(READY)

    def rows(self, title):
        """The text of each cell of the table under a heading."""
        rows = self.page.locator(f".box:has(> h3:text-is('{title}')) tbody tr")
        return rows.evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")

    def click_card(self, name):
        """With the mouse, on the spot of the canvas where the card is in view."""
        # The last change of view must be drawn, and two quick clicks are one double tap.
        self.page.evaluate("new Promise(go => requestAnimationFrame(() => setTimeout(go, 500)))")
        x, y = self.page.evaluate(
            """name => {
                const card = graphPlot.graph.cards.find(card => card.card === name);
                const along = (value, {start, end}) => (value - start) / (end - start);
                const {plot, holder} = graphPlot;
                return [
                    along(card.x, plot.x_range) * holder.clientWidth,
                    (1 - along(card.y, plot.y_range)) * holder.clientHeight,
                ];
            }""",
            name,
        )
        self.page.click("#canvas", position={"x": x, "y": y})
