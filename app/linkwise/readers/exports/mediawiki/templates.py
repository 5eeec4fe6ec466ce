"""What the templates that most wikis share show. Expanding any other takes the wiki itself."""

import re

POINTERS = {"main", "main article", "see also", "further", "details"}
"""Their values are titles."""
_TEXT_KEYS = {"text", "message", "content", "quote"}

_BOXES = {"note", "warning", "tip", "caution", "info", "important", "quote", "blockquote"}
_PHRASES = {"nowrap", "small", "big", "nobr", "code", "kbd", "tt", "abbr", "nihongo", "ill"}
_TRANSLATIONS = {"lang", "transl", "transliteration"}
_MEASURES = {"convert", "cvt"}
_RANGES = {"-", "–", "to", "and", "or", "by", "x"}
_SIGNS = {"!": "|", "=": "=", "'": "'", "'s": "'s", "ndash": "–", "mdash": "—", "snd": " – "}
_SIGNS |= {"nbsp": " ", "spaced ndash": " – "}

_KNOWN = POINTERS | _BOXES | _PHRASES | _TRANSLATIONS | _MEASURES | _SIGNS.keys()
_SILENT = re.compile(
    r"#|[\w ]+:|(?:cite|citation|sfn|harv|rp|r|refn|efn|reflist|notelist|anchor|void|comment|hidden"
    r"|invisible|short description|use|pp|toc|navbox|sidebar|coord|about|redirect|for|other uses"
    r"|distinguish|portal|commons|authority control)(?:$|[ -]|n?[bpm]\b)"
)
_OF_LOOKS = re.compile(r"^(?:image|logo|icon|map|alt|float)(?![a-z])|style$|align|upright")


def is_silent(name: str) -> bool:
    """Whether it is a parser's function, or one that shows none of its values as prose."""
    return name not in _KNOWN and bool(_SILENT.match(name))


def shown(name: str, arguments: list[tuple[str, str]]) -> str:
    """A template's text. An argument is a key, which may be empty, and a value with its spaces."""
    is_box = name.startswith("infobox") or any(v.endswith((" ", "\n")) for k, v in arguments if k)
    if name not in _KNOWN and is_box:
        return "\n".join(["\n", *_facts(arguments), "\n"])
    values = plain_values(arguments)
    if name in _SIGNS or not values:
        return _SIGNS.get(name, "")
    if name in _BOXES:
        return "\n\n".join(["", *values, ""])
    if name in _MEASURES:
        return " ".join(values[: 4 if _RANGES.intersection(values[1:2]) else 2])
    if name in _TRANSLATIONS:
        return values[-1]
    return values[0] if name in _PHRASES else "" if name in POINTERS else " ".join(values)


def plain_values(arguments: list[tuple[str, str]]) -> list[str]:
    """The values that have no key, or one that stands for none."""
    return [v.strip() for key, v in arguments if not key or key.isdecimal() or key in _TEXT_KEYS]


def _facts(arguments: list[tuple[str, str]]) -> list[str]:
    stated = ((key, value.strip()) for key, value in arguments if not _OF_LOOKS.search(key))
    return [f"{key.replace('_', ' ')}: {value}" if key else value for key, value in stated if value]
