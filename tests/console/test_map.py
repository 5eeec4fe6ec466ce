"""The map: where points are drawn, and what the pointer and the keyboard do to them."""

import json

import pytest
from playwright.sync_api import expect

from tests.console.handbook import TAGS

COLOURS_AT = """([left, top]) => {
    const drawn = document.querySelector(".stage canvas").getContext("2d");
    const swatch = new OffscreenCanvas(1, 1).getContext("2d");
    const pixel = (context, ...at) => [...context.getImageData(...at, 1, 1).data].slice(0, 3);
    const legend = [...document.querySelectorAll(".legend i")].map((key) => {
        swatch.fillStyle = getComputedStyle(key).backgroundColor;
        swatch.fillRect(0, 0, 1, 1);
        return pixel(swatch, 0, 0);
    });
    return { drawn: pixel(drawn, left, top), legend };
}"""


def on_white(colour):
    return pytest.approx([0.85 * part + 0.15 * 255 for part in colour], abs=3)


def camera(console):
    return [float(number) for number in console.address.get("at", "0_0_1").split("_")]


def pixel_of(console, point):
    x, y, zoom = camera(console)
    box = console.page.get_by_role("application").bounding_box()
    scale = zoom * 0.9 * min(box["width"], box["height"]) / 2
    return (
        box["x"] + box["width"] / 2 + (point["x"] - x) * scale,
        box["y"] + box["height"] / 2 + (point["y"] - y) * scale,
    )


def loneliest(points):
    def room(point):
        others = (other for other in points if other is not point)
        return min(abs(complex(p["x"] - point["x"], p["y"] - point["y"])) for p in others)

    return max((point for point in points if point["id"][-1].isdigit()), key=room)


def hover_over(console, id):
    """Once the map has moved to its selection."""
    [point] = [each for each in console.ask("/map")["results"] if each["id"] == id]
    console.until(lambda: "at" in console.address)
    console.page.mouse.move(*pixel_of(console, point))


def test_zoom_hover_and_click(console):
    point = loneliest(console.ask("/map")["results"])
    page = console.open("map")
    pixel = pixel_of(console, point)
    page.mouse.move(*pixel)
    expect(page.locator(".tooltip strong")).to_have_text(point["title"])
    page.mouse.wheel(0, -700)
    console.until(lambda: camera(console)[2] > 3)
    assert pixel_of(console, point) == pytest.approx(pixel, abs=6)

    page.mouse.down()
    box = page.get_by_role("application").bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*centre, steps=3)
    page.mouse.up()
    console.until(lambda: pixel_of(console, point) == pytest.approx(centre, abs=8))
    assert "id" not in console.address  # a drag is no click
    page.mouse.click(*pixel_of(console, point))
    backlinks = len(console.stored(point["id"])["backlinks"])
    expect(console.card("Selected")).to_contain_text(f"3 linked from here{backlinks} linking here")

    shared = console.address
    page.reload()
    expect(console.card("Selected")).to_contain_text(point["id"])
    assert console.address == shared


def test_colours_and_the_keyboard(console):
    points = console.ask("/map", include="metadata")["results"]
    page = console.open("map")
    legend = page.locator(".legend button")
    expect(legend).to_have_count(len({point["topic"] for point in points}))
    page.get_by_role("combobox", name="Colour by").select_option("metadata.year")
    expect(legend.first).to_have_text("1990 to 199420")
    page.get_by_role("combobox", name="Colour by").select_option("metadata.subject")
    expect(legend).to_have_text(["sea33", "bread32", "sky31", "garden30", "No value1"])

    point = loneliest([each for each in points if each["id"].startswith("sea/")])
    console.open("map", colour="metadata.subject", at=f"{point['x']}_{point['y']}_4")
    surface = page.get_by_role("application")
    console.until(lambda: console.address["colour"] and camera(console)[2] == 4)
    for key in "+" * 10:
        surface.press(key)
    console.until(lambda: camera(console)[2] > 300)
    box = surface.bounding_box()
    colours = page.evaluate(COLOURS_AT, [box["width"] / 2, box["height"] / 2])
    assert colours["drawn"] == on_white(colours["legend"][0])
    surface.press("Enter")
    expect(console.card("Selected")).to_contain_text(point["id"])
    surface.press("Escape")
    expect(console.card("Selected")).to_have_count(0)

    legend.get_by_text("garden").click()
    surface.press("Enter")  # only the chosen group can be picked
    expect(console.card("Selected")).to_contain_text("garden/")
    assert console.address["group"] == '"garden"'


def test_a_list_field_counts_as_the_filter_does(console):
    page = console.open("map", colour="metadata.tags")
    counts = [console.ask("/search", filter=json.dumps({"tags": tag}))["total"] for tag in TAGS[0]]
    expected = [f"short{counts[1]}", f"old{counts[0]}", "Empty text1", "No value46"]
    expect(page.locator(".legend button")).to_have_text(expected)


def test_a_found_page_shows_every_neighbour_and_each_can_be_picked(console):
    for source, target in [("sea/0", "sea/logbook"), ("sky/5", "sea/logbook")]:
        console.judge((source, target), "accept")
    points = {point["id"]: point for point in console.ask("/map")["results"]}
    page = console.open("map", colour="metadata.subject", group='"bread"')
    page.get_by_label("Find on the map").fill("Logbook")
    page.keyboard.press("Enter")
    selected = console.card("Selected")
    expect(selected).to_contain_text("1 linked from here1 linking here1 both waysNot drawn: 1 link")
    console.until(lambda: "at" in console.address)
    box = page.get_by_role("application").bounding_box()
    for id in ("sea/logbook", "sea/0", "sea/1", "sky/5"):
        left, top = pixel_of(console, points[id])
        assert 0 < left - box["x"] < box["width"]
        assert 0 < top - box["y"] < box["height"]
    page.mouse.click(*pixel_of(console, points["sky/5"]))
    expect(selected).to_contain_text("sky/5")


def test_a_dot_with_several_values_shows_the_colour_of_each(console):
    lists = [["red", "blue"], ["blue", "green"], ["red"]]

    def in_a_row(reply):
        points = zip(reply["results"], lists, (-0.01, 0, 0.01), strict=False)
        placed = [each | {"x": x, "y": 0, "metadata": {"c": c}} for each, c, x in points]
        return reply | {"results": placed}

    console.alter("**/map?collection=*", in_a_row)
    page = console.open("map", colour="metadata.c", at="0_0_40")
    expect(page.locator(".legend button")).to_have_text(["blue2", "red2", "green1"])
    box = page.get_by_role("application").bounding_box()

    def values_in(x):
        left, top = pixel_of(console, {"x": x, "y": 0})
        found = set()
        for side in (-3, 3):
            colours = page.evaluate(COLOURS_AT, [left - box["x"] + side, top - box["y"]])
            for value, colour in zip(["blue", "red", "green"], colours["legend"], strict=True):
                if colours["drawn"] == on_white(colour):
                    found.add(value)
        return found

    console.until(lambda: values_in(0))
    assert [values_in(x) for x in (-0.01, 0, 0.01)] == [*map(set, lists)]
