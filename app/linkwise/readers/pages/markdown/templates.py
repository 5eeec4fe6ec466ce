"""Template tags, which a generator expands before it reads a page's Markdown."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from linkwise.readers.pages.markdown import parser
from linkwise.readers.pages.page import COMPUTED, Reference
from linkwise.readers.pages.rewriting import Construct, Rewritten, Span

Spared = Callable[[str], Sequence[Span]] | None

_SHORTCODE = re.compile(
    r"\{\{(?P<open>[<%])(?:/\*(?P<quoted>(?:[^*{]|\*(?!/[>%])|\{(?!\{[<%]/\*))*+)\*/(?P<close>[>%])"
    r"|-?\s*+(?P<name>/?\s*+[\w./-]++)"
    r"""(?P<arguments>(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|[^"`{}>%]|[>%](?!\}\}))*+)[>%])\}\}"""
)
_END_OF_CODE = re.compile(r"\{\{[<%]\s*+/\s*+(highlight|code(?:-toggle|block)?|mermaid|katex)\b")
_ARGUMENT = re.compile(r"""(?:([\w-]++)=)?(?:"((?:[^"\\]|\\.)*+)"|`([^`]*+)`|([^\s"`]++))""")
_LIQUID = re.compile(
    r"\{%-?\s*+(?P<block>raw|comment)\s*+-?%\}(?P<body>.*?)(?:\{%-?\s*+end(?P=block)\s*+-?%\}|\Z)"
    r"|\{%-?\s*+(?P<name>[\w#]++)(?P<arguments>(?:[^%{]|%(?!\})|\{(?!%))*+)%\}"
    r"|\{\{-?(?P<output>[^{}]*+)\}\}",
    re.DOTALL,
)
_LITERAL = re.compile(r"""\s*+(["'])(.*?)\1\s*+(?:\||-?$)""")
_KNOWN_OUTPUT = re.compile(r"\s*+(?:site|page|include)\.|#(?:\w*include|playground|title) ")
_FILTER = re.compile(r"\|\s*+(\w++)(?:\s*+:\s*+([\w.]*+))?")
_SITE_ROOT = re.compile(r"site\.(?:url|base_?url|github\.url)")
_TAG = re.compile(r"\{[{%][^{}]*+[}%]\}")
_OPEN_ADDRESS = re.compile(
    r"""(?:\]\( *+<?|\]: *+|\b(?:href|src|srcset|poster)=["'])[^\s()"']*+$"""
)
_FENCE = "~~~~~~~~"


def of_any_site(source: Rewritten) -> None:
    """Code is spared: with no generator known, a tag there is more likely an example."""
    shortcodes(source, parser.backticks)
    liquid(source, parser.backticks)


def shortcodes(source: Rewritten, spared: Spared = None) -> None:
    """Hugo's. A theme decides what most of them show, so only their bodies and titles are kept."""

    def expand(match: re.Match[str]) -> str | Construct:
        if match["quoted"] is not None:
            shown = "{{" + match["open"] + match["quoted"] + match["close"] + "}}"
            return Construct(shown, text=shown)
        name, arguments = "".join(match["name"].split()), dict[str, str]()
        for key, *spellings in _ARGUMENT.findall(match["arguments"]):
            arguments.setdefault(key, "".join(spellings))
        if name.lower() in ("ref", "relref"):
            target = arguments.get("path") or arguments.get("", "")
            reference = Reference(target, "", role="ref", scope=arguments.get("lang", ""))
            return Construct(match[0], reference=reference)
        if name.lstrip("/") in holding_code and not match["arguments"].rstrip().endswith("/"):
            return _FENCE if _is_alone(match) else "`"
        title = arguments.get("title") or arguments.get("caption") or arguments.get("text") or ""
        if url := arguments.get("link") or arguments.get("href"):
            return Construct("", reference=Reference(url, title, scope=name))
        if name == "figure" and (url := arguments.get("src")):
            picture = Reference(url, "", scope=name, is_embed=True, is_raw=True)
            return source.stand_in(Construct("", reference=picture, is_extra=True)) + _kept(
                match, title
            )
        return _kept(match, title)

    if "{{" in source.text:
        holding_code = set(_END_OF_CODE.findall(source.text))
        source.replace(_SHORTCODE, expand, spared)


def liquid(source: Rewritten, spared: Spared = None, site: Mapping[str, Any] | None = None) -> None:
    """Jekyll's tags, and Jinja's. Where some are spared, so is `{{ a variable }}` of no site.

    `site` has Jekyll's settings.
    """

    def expand(match: re.Match[str]) -> str | Construct | None:
        if match["block"]:
            return match["body"] if match["block"] == "raw" else ""
        if (output := match["output"]) is not None:
            if _is_in_address(match):
                mark = "" if site is None else source.stand_in(Construct(""))
                return mark + _address_part(match, site or {})
            literal = _LITERAL.match(output)
            if literal and (not spared or "|" in output):
                return literal[2]
            if not spared or _KNOWN_OUTPUT.match(output):
                return "" if "url" in output else Construct(match[0] if spared else "")
            return None
        name, argument = match["name"], match["arguments"].strip(" \n-\"'")
        if name in ("link", "post_url"):
            return Construct(match[0], reference=Reference(argument, "", role=name))
        if name in ("highlight", "endhighlight"):
            return _FENCE if _is_alone(match) else "`"
        return COMPUTED if _is_in_address(match) else ""

    if "{{" in source.text or "{%" in source.text:
        source.replace(_LIQUID, expand, spared)


def _is_alone(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 200].partition("\n")[0]
    return not (before.strip(" \t>") or after.strip())


def _is_in_address(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 300, 0) : match.start()].rpartition("\n")[2]
    return bool(_OPEN_ADDRESS.search(_TAG.sub("", before)))


def _address_part(match: re.Match[str], site: Mapping[str, Any]) -> str:
    """What a Liquid output puts into an address. The site's own root is left as a bare slash."""
    output = match["output"].rstrip("-")
    subject, literal = output.partition("|")[0].strip(), _LITERAL.match(output)
    stated = site.get(subject.removeprefix("site.")) if subject.startswith("site.") else None
    filters = _FILTER.findall(output[literal.end(2) :] if literal else output)
    rooting = [f for f, given in filters if f.endswith("_url") or _SITE_ROOT.fullmatch(given)]
    if len(rooting) < len(filters):
        return COMPUTED
    if _SITE_ROOT.fullmatch(subject):
        return "" if match.string.startswith(("/", "{"), match.end()) else "/"
    if not literal and not (isinstance(stated, str) and stated.split() == [stated]):
        return COMPUTED
    value = literal[2] if literal else str(stated)
    is_whole = value.startswith("/") or "://" in value
    return value if is_whole or not rooting else f"/{value}"


def _kept(match: re.Match[str], title: str) -> str:
    """What stands in a URL must not vanish, or the rest would name some other page."""
    if _is_in_address(match):
        return COMPUTED
    return title + "\n" if title and _is_alone(match) else title
