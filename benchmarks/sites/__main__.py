"""Compare what Linkwise reads from real sites with what their generators build."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.sites.builds import build
from benchmarks.sites.comparison import compare
from linkwise.readers.sites.folder import open_folder

_NO_NAMES = ("docs", "doc", "html", "src")

parser = argparse.ArgumentParser(prog="python -m benchmarks.sites", description=__doc__)
parser.add_argument("sites", nargs="+", type=Path, help="folders that hold a generator's config")
parser.add_argument("--tools", type=Path, default=Path(".generators/bin"))
parser.add_argument("--keep", type=Path, help="a folder in which builds are kept for the next run")
parser.add_argument("--show", type=int, default=0, help="list so many differences of each kind")
options = parser.parse_args()

print("| Site | Generator | Pages | Links | found | right | Heading ids | found | right |")
print("|---" * 9 + "|")
for root in map(Path.resolve, options.sites):
    folder = open_folder(root)
    name = next(part for part in reversed(root.parts) if part not in _NO_NAMES)
    with tempfile.TemporaryDirectory() as scratch:
        out = (options.keep or Path(scratch)).resolve() / name
        if not (out / "built/index.html").exists():
            build(folder.site, out, options.tools.absolute())
        result = compare(folder, out / "built")
    both = {"link": result.links, "id": result.headings}
    cells = (f"{len(each.built):,} | {each.found:.2%} | {each.right:.2%}" for each in both.values())
    print(f"| {name} | {folder.site.label} | {result.pages} | {' | '.join(cells)} |")
    lists = {"not built": result.unbuilt, "not read": result.unread}
    for kind, each in both.items():
        lists[f"missed {kind}"] = [" ".join(item) for item in sorted(each.built - each.read)]
        lists[f"wrong {kind}"] = [" ".join(item) for item in sorted(each.read - each.built)]
    for kind, items in lists.items():
        for item in items[:: len(items) // max(options.show, 1) + 1][: options.show]:
            print(f"    {kind} ({len(items)}): {item}")
