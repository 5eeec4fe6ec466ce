"""What office programs write in a file's properties and links, made fit for use."""

import re

_PLACEHOLDER = re.compile(
    r"\(?(untitled|anonymous|unspecified|word document|document\d*|about:blank)\)?( \d+| document)?"
    r"|Microsoft \w+ - .*|.*\.(docx?|pdf|tex|dvi|odt|rtf|indd|pptx?|xlsx?|html?|md|txt|e?ps)",
    re.IGNORECASE,
)
_RELATIVE_FILE = re.compile(r"^file:(?:///(?=\.\.?[/\\])|(?!/))", re.IGNORECASE)


def usable_title(title: str) -> str:
    title = " ".join(title.split())
    return "" if _PLACEHOLDER.fullmatch(title) else title


def as_link(target: str) -> str:
    return _RELATIVE_FILE.sub("", target.strip())
