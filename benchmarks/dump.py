"""The memory that `linkwise import` takes for a large MediaWiki dump.

    python -m benchmarks.dump [--megabytes 1024 | --file DUMP] [--dry-run]

What the import holds grows with the number of titles, so the dump that is made has short pages.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.service import MB, serving

_PAGE_BYTES = 3000
_WORDS_IN_PARAGRAPH = 60


def write_dump(path: Path, size: int) -> None:
    """A redirect for every second page. A fifth of the links go to no page."""
    chance = random.Random(0)
    letters = "etaoinshrdlucmfw"
    words = ["".join(chance.choices(letters, k=chance.randint(3, 10))) for _ in range(50_000)]
    pages = size // _PAGE_BYTES

    def title(number: int) -> str:
        return f"{words[number % len(words)].title()} {words[number % 997]} {number}"

    def paragraph() -> str:
        prose = " ".join(chance.choices(words, k=_WORDS_IN_PARAGRAPH))
        links = ", ".join(f"[[{title(chance.randrange(pages * 5 // 4))}]]" for _ in range(3))
        return f"== {chance.choice(words)} ==\n{prose} {links}.\n"

    def page(name: str, text: str, mark: str = "") -> str:
        return (
            f"<page><title>{name}</title><ns>0</ns>{mark}<revision><timestamp>2024-01-01T00:00:00Z"
            f"</timestamp><model>wikitext</model><text>{text}</text></revision></page>\n"
        )

    with path.open("w") as file:
        written, number = file.write("<mediawiki>\n"), 0
        while written < size:
            text = "".join(paragraph() for _ in range(5))
            category = f"[[Category:{words[number % 500]}]]"
            written += file.write(page(title(number), "{{Stub|date=2024}}\n" + text + category))
            if number % 2 == 0 and number < pages:
                to = title(number)
                mark = f'<redirect title="{to}"/>'
                written += file.write(page(f"{to} (old)", f"#REDIRECT [[{to}]]", mark))
            number += 1
        file.write("</mediawiki>\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--file", type=Path, help="A real dump")
    parser.add_argument("--dry-run", action="store_true", help="Leave out the service's work")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, serving(Path(name)) as service:
        dump = options.file or Path(name, "dump.xml")
        if not options.file:
            write_dump(dump, options.megabytes * MB)
        command = [sys.executable, "-m", "linkwise", "import", dump, "--json"]
        command += ["--url", f"http://127.0.0.1:{service.port}", *["--dry-run"] * options.dry_run]
        with Path(name, "report.json").open("w+") as output:
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
            output.seek(0)
            report = json.load(output)
        peak = usage.ru_maxrss / (MB if sys.platform == "darwin" else 1024)
        print(
            f"{dump.stat().st_size / MB:,.0f} MB: {report['documents']:,} documents, "
            f"{report['resolved_links']:,} links resolved, {report['dangling_links']:,} dangling\n"
            f"exit code {os.waitstatus_to_exitcode(status)}, peak {peak:.0f} MB resident, "
            f"{usage.ru_utime + usage.ru_stime:.0f} CPU seconds; "
            f"the service's API process ends at {service.api_memory()[0]:.0f} MB"
        )


if __name__ == "__main__":
    main()
