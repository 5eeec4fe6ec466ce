"""The collection that the console is tested on: four subjects, and a few awkward documents."""

import random

SUBJECTS = {
    "sea": "harbour tide mooring sail reef keel buoy rudder",
    "bread": "flour yeast oven dough crust loaf rye proving",
    "sky": "comet orbit nebula telescope eclipse planet meteor zenith",
    "garden": "compost seedling trellis mulch pruning hedge orchard spade",
}
TAGS = [["old", "short"], ["short", "short"], []]
TRAINING = {
    "models": {
        "geld": {"dimensions": 8, "epochs": 5, "eta": 0.5, "word_vectors": "lsa"},
        "adjenc-x": {"topics": 4, "epochs": 10},
    }
}

LIGHTHOUSE = {
    "id": "sea/lighthouse",
    "title": "Lighthouse keeping",
    "text": "The lamp guides a sail past the reef and into the harbour. Polish the lens at dawn.",
    "links": ["sea/0"],
    "metadata": {"subject": "sea"},
}
# Each emoji is one code point and two UTF-16 units, so a wrong count marks the wrong words.
LOGBOOK = {
    "id": "sea/logbook",
    "title": "Logbook",
    "text": "🌊🌊🌊 Past the reef at high tide. Read up on lighthouse keeping before the harbour.",
    "sections": [{"id": "reading", "title": "Read up", "level": 2, "start": 32}],
    "links": ["sea/0", "sea/1", "sea/unwritten"],
    "metadata": {"subject": "sea", "serial": 2**63 - 1},
}
FILLER = "Nothing happens here.\n" * 80
_MANUAL = (
    f"Setting out\n🌊 Leave from the first berth with a spare chart.\n{FILLER}"
    f"Anchoring\nDrop the kedge. The logbook has the depths.\n{FILLER}"
)
MANUAL = {
    "id": "sea/manual",
    "title": "Sailing manual",
    "text": _MANUAL,
    "sections": [
        {"id": title.lower()[:7], "title": title, "level": 2, "start": _MANUAL.index(title)}
        for title in ("Setting out", "Anchoring")
    ],
    "links": ["sea/2", "sea/chart"],
    "anchors": {"sea/2": "first berth", "sea/chart": "spare chart"},
    "metadata": {"subject": "sea", "url": "https://example.org/manual/", "tags": [""]},
}
RECIPE = {
    "title": "Sourdough",
    "text": "Mix rye flour, water and salt. Fold the dough, rest it overnight, bake a dark crust.",
    "metadata": {"subject": "bread"},
}
TAG = """<img src=x onerror="document.title='ran'">"""
MARKUP = {
    "id": f"a/../%2e%2e/b?c=1&collection=x#{TAG} +海",
    "title": f"</title><script>document.title='ran'</script> {TAG}",
    "text": f"<style>*{{display:none}}</style> {TAG} &amp; <b>marmalade</b> comet orbit nebula",
    "links": ["sky/0", "__proto__", f"waiting {TAG}"],
    "metadata": {f"field {TAG}": f"value {TAG}", "__proto__": {"nested": TAG}, "subject": "sky"},
}
PROTO = {"id": "__proto__", "title": "Prototype", "text": "telescope zenith", "links": ["sky/1"]}


def documents(each=30):
    rng = random.Random(0)
    pages = [
        {
            "id": f"{subject}/{number}",
            "title": f"{subject.title()} note {number}",
            "text": " ".join(rng.choices(words.split(), k=10) + [f"{subject}{number}x"] * 2),
            "links": [f"{subject}/{(number + step) % each}" for step in (1, 2, 3)],
            "metadata": {"subject": subject, "year": 1990 + number, "tags": TAGS[number % 3]},
        }
        for subject, words in SUBJECTS.items()
        for number in range(each)
    ]
    twins = [RECIPE | {"id": "bread/recipe"}, RECIPE | {"id": "bread/copy"}]
    return [*pages, *twins, LIGHTHOUSE, LOGBOOK, MANUAL, MARKUP, PROTO]
