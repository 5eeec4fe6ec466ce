"""A few pages of Markdown with sections, of which one is for staff."""

PUBLIC = {"$not": {"$id": {"$prefix": "staff/"}}}
_SOURCES = {
    "kiln.md": """---
url: https://example.com/kiln/
aliases: [oven]
---
# Kiln
It fires pots and their glaze.
## Loading
Set the [cones](cones.md#reading) first.
## Cooling
Haste brings shivering and cracks.
### At night
Wait.
## Repairs
Replace the bricks.
""",
    "glaze.md": "# Glaze\nIt coats pots.\n## Dipping\nThen fire them in [the oven](kiln.md).",
    "cones.md": "# Cones\nFor heat.\n## Reading\nA bent tip means done.\n## Storage\nKeep dry.",
    "ash.md": "# Wood ash\nA flux for pots.",
    "staff/secret.md": "# Secret kiln\nA secret glaze for pots, fired in the [[kiln]].",
}
PAGES = [{"id": id, "text": text, "format": "markdown"} for id, text in _SOURCES.items()]
