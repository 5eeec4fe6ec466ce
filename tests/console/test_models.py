"""The quality chart, and training, cancelling, pinning and rolling back."""

from playwright.sync_api import expect


def test_the_chart_shows_the_report_beside_its_baselines(console):
    [version] = [each for each in console.ask("/models")["results"] if each["active"]]
    methods = version["quality"]["stored"]["methods"]
    page = console.open("models")
    chart = page.get_by_role("table", name="Stored documents")
    for label, metric in [("MRR", "mrr"), ("Recall@10", "recall_at_10")]:
        console.button(label).click()
        for name, method in [("TF-IDF", "tfidf"), ("Adamic-Adar", "adamic-adar"), ("GELD", "geld")]:
            value = page.evaluate("(value) => value.toFixed(2)", methods[method][metric])
            expect(chart.get_by_role("row", name=name)).to_have_text(f"{name}{value}")
    expect(chart.get_by_role("row")).to_have_count(len(methods))


def test_train_cancel_pin_and_roll_back(console):
    page = console.open("models")
    versions = console.card("Versions").get_by_role("listitem")

    def train_geld():
        console.button("Train").click()
        page.get_by_label("AdjEnc-X").uncheck()
        console.button("Start training").click()
        expect(page.get_by_role("progressbar", name="Training")).to_be_visible()

    train_geld()
    console.button("Cancel", console.card("In progress")).click()
    expect(console.card("History").get_by_role("listitem").first).to_contain_text("Cancelled")

    train_geld()
    expect(versions.first).to_contain_text("Version 2Active", timeout=120_000)
    trained, original = console.ask("/models")["results"]
    assert trained["settings"]["models"] == {"geld": original["settings"]["models"]["geld"]}

    console.button("Pin", versions.last).click()
    expect(versions.last).to_contain_text("Pinned")
    expect(console.button("Unpin")).to_be_focused()
    console.button("Roll back").click()
    console.button("Switch").click()
    expect(versions.last).to_contain_text("Version 1ActivePinned", timeout=120_000)
    expect(page.locator("main")).to_contain_text("Automatic training has been paused")
    assert console.ask("/models")["active"] == 1
    console.until(lambda: console.ask("/suggest-links")["ready"])  # as the other tests expect it
