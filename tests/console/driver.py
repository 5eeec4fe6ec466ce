"""One browser tab on the console, beside a client that asks the same server for the truth."""

from urllib.parse import parse_qsl, urlencode

from playwright.sync_api import expect

from tests.support.api import fetch
from tests.support.processes import wait_for

API_KEY = "console-write-key"
READ_KEY = "console-read-key"
COLLECTION = "handbook"

_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`Violated ${event.violatedDirective}`))"""
_NOTE_COPY = """window.copied = null; addEventListener("copy", (event) => {
    window.copied = event.clipboardData.getData("text/plain");
}, { once: true })"""
# A change of key makes the console forget all that it holds.
_START_OVER = """([address, key]) => {
    document.querySelector("dialog")?.close();
    sessionStorage.clear();
    sessionStorage["linkwise.key"] = JSON.stringify(key);
    history.pushState(null, "", address);
    dispatchEvent(new Event("keychange"));
}"""
_CLICK_AGAIN = """({ x, y, width, height }) => document
    .elementFromPoint(x + width / 2, y + height / 2)
    .dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true }))"""
_LOSE_A_REPLY = """() => {
    const real = fetch;
    fetch = async (url, options) => {
        const reply = await real(url, options);
        if (options.method !== "POST") return reply;
        fetch = real;
        throw new TypeError("Failed to fetch");
    };
}"""
_IS_ALL_SAVED = 'dispatchEvent(new Event("beforeunload", { cancelable: true }))'


class Console:
    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.url = server.url
        self.faults = []
        self.is_firefox = page.context.browser.browser_type.name == "firefox"
        self._is_left = False
        page.add_init_script(_REPORT_VIOLATIONS)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note_message)
        page.on("request", self._note_request)

    def _note_message(self, message):
        # The browser logs each 4xx of the API, which several tests provoke.
        is_api_error = message.text.startswith("Failed to load resource")
        if message.type == "error" and (not is_api_error or "/console/" in message.location["url"]):
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith(self.url) or "-key" in request.url:
            self.faults.append(f"Asked for {request.url}")

    def open(self, view, key=API_KEY, collection=COLLECTION, **values):
        address = f"{self.server.url}/#/{view}?{urlencode({'collection': collection, **values})}"
        if key and self.page.url == "about:blank":
            keep = f"""sessionStorage["linkwise.key"] ??= '"{key}"'"""
            self.page.add_init_script(f'if (location.protocol === "http:") {keep}')
        if self._is_left:
            self.page.evaluate(_START_OVER, [address, key])
        else:
            self.page.goto(address)
        self._is_left = False
        return self.page

    def leave(self):
        """Waits for unsaved verdicts, and goes where the tab asks the server for nothing more."""
        if self.page.url.startswith(f"{self.server.url}/#"):
            self.until(lambda: self.page.evaluate(_IS_ALL_SAVED))
            self.page.evaluate(_START_OVER, ["#/nowhere", API_KEY])
            self._is_left = True

    @property
    def address(self):
        return dict(parse_qsl(self.page.evaluate("location.hash").partition("?")[2]))

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def double_click(self, button):
        if not self.is_firefox:
            return button.dblclick(delay=100)
        # There, the driver sends each click as a first one.
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        button.click()
        return self.page.evaluate(_CLICK_AGAIN, box)

    def ask(self, path, **parameters):
        reply = self.server.client.get(path, params={"collection": COLLECTION, **parameters})
        assert reply.status_code == 200, reply.text
        return reply.json()

    def stored(self, id):
        return fetch(self.server.client, id, COLLECTION)

    def verdict(self, **where):
        """The only one, once it is stored."""
        [given] = self.until(lambda: self.ask("/feedback", **where)["results"])
        return given

    def verdicts(self):
        listed = self.ask("/feedback", limit=1000)["results"]
        return {(each["source"], each["target"]): each["verdict"] for each in listed}

    def judge(self, pair, verdict, **more):
        """As another editor would."""
        body = {"source": pair[0], "target": pair[1], "verdict": verdict, **more}
        where = {"collection": COLLECTION}
        self.server.client.post("/feedback", params=where, json=body).raise_for_status()

    def complaint(self, label):
        """What the open form says beside a field, once that has the focus."""
        field = self.page.get_by_role("dialog").get_by_label(label)
        expect(field).to_have_attribute("aria-invalid", "true")
        expect(field).to_be_focused()
        remarks = self.page.locator(f"#{field.get_attribute('aria-describedby')}")
        return remarks.get_by_role("alert").text_content()

    def add_filter(self, field, value, comparison=None):
        self.button("Add a filter").click()
        dialog = self.page.get_by_role("dialog")
        dialog.get_by_label("Field").select_option(label=field)
        if comparison:
            dialog.get_by_label("Comparison").select_option(label=comparison)
        dialog.get_by_label("Value").fill(value)
        self.button("Apply").click()

    def copied(self, button):
        """What a click on the button puts on the clipboard."""
        self.page.evaluate(_NOTE_COPY)
        button.click()
        return self.page.evaluate("window.copied")

    def settle(self):
        expect(self.page.locator("h1, .view > .notice")).to_be_visible()
        expect(self.page.locator(".skeleton, [aria-busy=true]")).to_have_count(0)

    def alter(self, pattern, change, times=None):
        """Passes matching replies through `change`, for states that take a worker long to reach."""

        def handle(route):
            route.fulfill(json=change(route.fetch().json()))

        self.page.route(pattern, handle, times=times)

    def lose_next_reply(self):
        """The next write reaches the server, and fails in the page as a broken connection does."""
        self.page.evaluate(_LOSE_A_REPLY)

    def until(self, condition):
        """Playwright delivers events and routed requests only while it is being called."""
        return wait_for(lambda: self.page.evaluate("null") or condition())

    def hold(self, pattern):
        """Keeps the next matching request from the server. Returns a list that will hold it."""
        held = []
        self.page.route(pattern, lambda route: held.append(route), times=1)
        return held
