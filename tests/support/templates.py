"""The wiki of three subjects, in which a third of the pages are written on a daily note's form."""

from tests.support.wiki import pages

FORM = """Morning routine
- [ ] Stretch, drink water and review the calendar
Mood: {mood}
What happened today?
{text}
Gratitude
Name three things that went well, and one to improve tomorrow.
See the Style Handbook before you publish."""
HANDBOOK = {"id": "handbook", "title": "Style Handbook", "text": "Prefer short sentences."}


def on_form(text, mood="fine"):
    return FORM.format(text=text, mood=mood)


def wiki_with_notes(flatten=False):
    documents = pages(per_subject=15)
    for number, document in enumerate(documents):
        if number % 3 == 0:
            text = on_form(document["text"], ("calm", "tired", "glad", "busy")[number % 4])
            document |= {
                "id": f"daily/{number:02}",
                "title": f"Daily note 2024-{number % 12 + 1:02}-{number % 28 + 1:02}",
                "text": " ".join(text.split()) if flatten else text,
                "aliases": [document["id"]],
            }
    return [*documents, HANDBOOK | {"metadata": {"subject": "style"}}]
