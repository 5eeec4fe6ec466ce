"""The quality chart, and training, cancelling, pinning and rolling back."""

import json
import re

from playwright.sync_api import expect

PROBLEM = "application/problem+json"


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


def test_train_cancel_pin_and_roll_back_on_a_phone(phone):
    page = phone.open("models")
    versions = phone.card("Versions").get_by_role("listitem")

    def train_geld():
        phone.button("Train").click()
        expect(page.get_by_label("Language")).to_have_value("auto")
        page.get_by_label("AdjEnc-X").uncheck()
        phone.button("Start training").click()
        expect(page.get_by_role("progressbar", name="Training")).to_be_visible()

    train_geld()
    expect(versions.first).to_contain_text("Version 2Active", timeout=120_000)
    trained, original = phone.ask("/models")["results"]
    assert trained["settings"]["models"] == {"geld": original["settings"]["models"]["geld"]}

    phone.open("topics")
    expect(page.locator("main")).to_contain_text("Version 2 has GELD alone")
    phone.button("Train with topics").click()
    expect(page.get_by_label("AdjEnc-X")).to_be_checked()
    phone.open("models")

    phone.button("Show quality", versions.last).click()
    expect(page.get_by_role("heading", name="Quality of version 1")).to_be_in_viewport()
    phone.button("Roll back").click()
    phone.button("Switch").click()
    expect(versions.last).to_contain_text("Version 1Active", timeout=120_000)
    train_geld()
    training = page.locator(".job").filter(has_text="Training")
    phone.button("Cancel", training).click()
    expect(phone.card("History").get_by_role("listitem").first).to_contain_text("Cancelled")
    expect(page.locator("main")).to_contain_text("Automatic training has been paused")
    assert phone.ask("/models")["active"] == 1
    phone.until(lambda: phone.ask("/suggest-links")["ready"])  # as the other tests expect it

    expect(phone.card("In progress")).to_be_hidden()
    phone.button("Pin", versions.last).scroll_into_view_if_needed()
    place = phone.button("Pin", versions.last).bounding_box()
    for label, other in [("Pin", "Unpin"), ("Unpin", "Pin")]:
        phone.button(label, versions.last).click()
        expect(phone.button(other, versions.last)).to_be_focused()
        assert phone.button(other, versions.last).bounding_box() == place


def test_a_jobs_true_state_is_told_here_and_where_its_result_is_awaited(console):
    [done] = console.ask("/jobs", limit=1)["results"]
    reply = {}
    console.alter("**/jobs?*", lambda _: reply)
    console.alter("**/models?*", lambda versions: versions | {"active": None})
    problem = json.dumps({"status": 409, "code": "map_not_ready", "detail": "Not ready"})
    console.page.route(
        "**/map?collection=*",
        lambda route: route.fulfill(status=409, content_type=PROBLEM, body=problem),
    )
    for workers, state, on_models, on_map in [
        (1, {"state": "queued", "waiting_for": "turn"}, "the worker is busy", "the worker is busy"),
        (0, {"state": "running", "stalled": True}, "has gone silent", "No worker is running"),
        (1, {"state": "failed", "error": "Too few words"}, "Too few words", "Train again"),
    ]:
        reply |= {"results": [done | {"kind": "train"} | state], "workers": workers}
        expect(console.open("models").locator("main")).to_contain_text(on_models)
        expect(console.open("map").locator("main")).to_contain_text(on_map)


def test_the_lack_of_a_model_has_its_cause_and_what_to_do(console, scratch):
    collection = scratch({"id": "only", "title": "The only page"})
    [done] = console.ask("/jobs", limit=1)["results"]
    fold = done | {"kind": "fold", "automatic": True, "state": "succeeded"}
    failed = fold | {"state": "failed", "error": "The disk is full"}
    cause = "Indexing recent changes failed: The disk is full. Remove the cause. The worker tries"
    reply = {}
    console.alter(re.compile(r"/jobs\?.*kind=all"), lambda _: reply)
    for workers, jobs, advice, banners in [
        (0, [], "The cause stands above", [re.compile("^No worker is running.*linkwise worker$")]),
        (1, [fold | {"id": 1001}, failed], "Choose Train", []),
        (1, [failed], "The cause stands above", [re.compile(f"^{cause}")]),
    ]:
        reply |= {"results": jobs, "workers": workers}
        console.leave()
        page = console.open("models", collection=collection)
        expect(page.locator(".notice")).to_contain_text(f"No model yet{advice}")
        expect(page.locator(".banner")).to_have_text(banners)
    expect(console.open("map", collection=collection).locator("main")).to_contain_text(cause)
