"""A glossary in which an entry links to the entries that it names, with some links left out."""

import random
from dataclasses import dataclass
from itertools import product

SMALL_MODELS = {"models": {"geld": {"dimensions": 16}, "adjenc-x": {"topics": 8, "epochs": 3}}}
_WORDS = ["".join(parts) for parts in product("bdfgkmprtz", "aiou", "lnvx", "ao", "kmp")]


@dataclass(frozen=True)
class Glossary:
    entries: list[dict]
    missing: dict[str, set[str]]
    """By id: the entries that it names and should link to, but does not."""
    drafts: list[dict]
    """Entries that are not stored. Their `links` are the answers."""


def glossary(size=400, seed=0):
    """The first ten titles are everyday words, which entries use freely and never link."""
    draw = random.Random(seed)
    words = draw.sample(_WORDS, len(_WORDS))
    titles, filler = words[:size], words[size:]

    def entry(id, title):
        targets = draw.sample([name for name in titles[10:] if name != title], 4)
        text = [*draw.choices(filler, k=25), *draw.sample(titles[:10], 4), *targets]
        draw.shuffle(text)
        return {"id": id, "title": title, "text": " ".join(text), "links": targets}

    entries = [
        entry(title, title) | {"metadata": {"team": n % 20}} for n, title in enumerate(titles)
    ]
    missing = {}
    for page in entries:
        if left_out := {target for target in page["links"] if draw.random() < 0.1}:
            missing[page["id"]] = left_out
            page["links"] = [target for target in page["links"] if target not in left_out]
    return Glossary(entries, missing, [entry("draft", "Notes") for _ in range(40)])
