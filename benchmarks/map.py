"""Frame times of the console's map while it zooms, in Chromium with no GPU."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.scale.generate import Generated
from benchmarks.service import serving
from linkwise_worker.jobs.map import MAX_POINTS

_ZOOM = """async (canvas) => {
    const times = [];
    for (let frame = 0; frame < 600; frame++) {
        const deltaY = frame % 100 < 50 ? -20 : 20;
        canvas.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: 700, clientY: 400 }));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.map", description=__doc__)
    parser.add_argument("--browser", default=shutil.which("chromium"), help="its program")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as service:
        for batch in Generated(MAX_POINTS, 100).batches():
            service.call("POST", "/documents", batch)
        service.train({"models": {"geld": {}}})
        service.settle()
        points = len(service.call("GET", "/map")["results"])
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=arguments.browser,
                args=["--disable-gpu", "--disable-background-networking"],
            )
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(f"http://127.0.0.1:{service.port}/#/map")
            frames = np.diff(page.get_by_role("application").evaluate(_ZOOM))
    median, p99 = np.percentile(frames, [50, 99])
    print(f"{points:,} points: {median:.1f} ms a frame, and {p99:.1f} ms at the 99th percentile")


if __name__ == "__main__":
    main()
