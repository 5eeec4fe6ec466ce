"""A wiki with hidden pages woven into it. Whatever only they hold has `MARK` in it."""

from tests.support.wiki import SUBJECTS, pages

MARK = "marmalade"
RULE = {"open": True}
HIDDEN = f"sea/00-{MARK}"


def hidden_page(number, like):
    """The twin of an open page, so that every ranking would put it first."""
    id = f"{like['id']}-{MARK}"
    targets = [like["id"], "sea/00", "alone", f"{MARK}-dangling"]
    return {
        "id": id,
        "title": f"{like['title']} {MARK}",
        "text": f"{like['text']} {MARK}",
        "links": targets,
        "anchors": dict.fromkeys(targets, f"tide {MARK}"),
        "aliases": [f"{id}-formerly"],
        "rejected": ["sea/03"],
        "sections": [{"id": MARK, "title": MARK, "level": 1, "start": 0}],
        "metadata": {"open": False, "subject": MARK, "team": f"{MARK} {number}", MARK: 1},
    }


def planted():
    """The open pages, and the hidden ones."""
    shown = [page | {"metadata": page["metadata"] | RULE | {"team": "all"}} for page in pages(10)]
    hidden = [hidden_page(number, page) for number, page in enumerate(shown[::2])]
    for page, secret in zip(shown[::2], hidden, strict=True):
        page["links"] += [secret["id"], secret["aliases"][0], "nowhere"]
        page["anchors"] = {secret["id"]: MARK}
        page["fragments"] = {secret["id"]: [MARK]}
        page["link_spans"] = [{"target": secret["id"], "fragment": MARK, "start": 0, "end": 1}]
    shown[1] |= {
        "accepted": [HIDDEN, "sky/01"],
        "rejected": [hidden[1]["id"], "sky/02"],
        "reviewers": {HIDDEN: MARK},
        "verdicts": {HIDDEN: {"fragment": MARK}},
    }
    shown.append({"id": "alone", "title": "Alone", "text": SUBJECTS["sea"], "metadata": RULE})
    return shown, hidden
