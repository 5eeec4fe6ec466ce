"""The map: where points are drawn, and what the pointer and the keyboard do to them."""

import pytest
from playwright.sync_api import expect

COLOURS_AT = """([left, top]) => {
    const drawn = document.querySelector(".stage canvas").getContext("2d");
    const swatch = new OffscreenCanvas(1, 1).getContext("2d");
    const pixel = (context, ...at) => [...context.getImageData(...at, 1, 1).data].slice(0, 3);
    swatch.fillStyle = getComputedStyle(document.querySelector(".legend i")).backgroundColor;
    swatch.fillRect(0, 0, 1, 1);
    return { drawn: pixel(drawn, left, top), legend: pixel(swatch, 0, 0) };
}"""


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
    page.mouse.move(640, 400, steps=3)
    page.mouse.up()
    console.until(lambda: pixel_of(console, point) == pytest.approx((640, 400), abs=8))
    assert "id" not in console.address  # a drag is no click
    page.mouse.click(*pixel_of(console, point))
    backlinks = len(console.stored(point["id"])["backlinks"])
    expect(console.card("Selected")).to_contain_text(f"{point['id']}3 links{backlinks} backlinks")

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
    expect(legend).to_have_text(["bread32", "sea32", "sky31", "garden30", "No value1"])

    page.get_by_label("Find on the map").fill("Bread note 17")
    page.keyboard.press("Enter")
    expect(console.card("Selected")).to_contain_text("bread/17")
    surface = page.get_by_role("application")
    for key in ["Escape", *"+" * 10]:
        surface.press(key)
    expect(console.card("Selected")).to_have_count(0)
    console.until(lambda: camera(console)[2] > 300)
    box = surface.bounding_box()
    colours = page.evaluate(COLOURS_AT, [box["width"] / 2, box["height"] / 2])
    assert colours["drawn"] == pytest.approx(
        [0.85 * c + 0.15 * 255 for c in colours["legend"]], abs=3
    )
    surface.press("Enter")
    expect(console.card("Selected")).to_contain_text("bread/17")

    legend.get_by_text("garden").click()
    surface.press("Enter")  # only the chosen group can be picked
    expect(console.card("Selected")).to_contain_text("garden/")
    assert console.address["group"] == "garden"
