"""Slips in a site's addresses, as authors make them. Real sites have too few to measure by."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

_ADDRESS = re.compile(
    r"```.*?```|`[^`\n]*`(?![_`])"
    r"|(?:(?P<picture>!)?\[[^\]]*\]\((?:\{\{ ?['\"]|\{\{ ?site\.baseurl ?\}\})?|^\[[^\]^]+\]: +"
    r"|:(?:doc|ref):`(?:[^`<]*<)?|\.\. (?:image|figure):: +)"
    r"(?P<address>[\w./#-]{5,})(?=[)`>'\"]|$)"
    r"|\]\[(?P<label>[a-z][\w -]{3,})\]",
    re.DOTALL | re.MULTILINE,
)


def plant(files: Iterable[Path], share: float, *, spares_pictures: bool) -> set[str]:
    """Returns the addresses as they now are. A missing picture stops some generators."""
    generator, planted = random.Random(0), set[str]()

    def slip(match: re.Match[str]) -> str:
        group = "address" if match["address"] else "label"
        if not match[group] or (match["picture"] and spares_pictures) or generator.random() > share:
            return match[0]
        old = match[group]
        if group == "label":
            new = _typo(old)
        elif match[0].startswith(":ref:"):
            new = generator.choice([_typo(old), "unwritten-label"])
        else:
            new = _slip(old, generator)
        planted.add(new)
        return (
            match[0][: match.start(group) - match.start()]
            + new
            + match[0][match.end(group) - match.start() :]
        )

    for file in sorted(files):
        if (text := _ADDRESS.sub(slip, before := file.read_text())) != before:
            file.write_text(text)
    return planted


def _slip(address: str, generator: random.Random) -> str:
    path, mark, fragment = address.partition("#")
    parts = re.fullmatch(r"(.*?)([\w-]*)(\.\w+|/)?", path)
    folder, name, ending = parts[1], parts[2], parts[3] or ""
    options = [f"{path}#{_typo(fragment)}", f"{path}#no-longer-here"] if fragment else []
    if name and name.lower() not in ("index", "readme"):
        paths = [folder + new + ending for new in (_typo(name), "unwritten-page", name.title())]
        paths += [
            f"{folder}former/{name}{ending}",
            folder + name + ("/" if ending == ".md" else ".md"),
        ]
        options += [each + mark + fragment for each in paths]
    return generator.choice(options or [address])


def _typo(word: str) -> str:
    return word[: len(word) // 2] + word[len(word) // 2 + 1 :]
