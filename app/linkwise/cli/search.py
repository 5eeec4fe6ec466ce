"""`linkwise search`, `passages`, `fields` and `synonyms`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from linkwise.cli.output import marked, print_json, print_table, say
from linkwise.cli.remote import AsJson, Collection, Url, connect, parse_json, parse_object
from linkwise.cli.results import (
    Columns,
    Fields,
    Filter,
    Limit,
    Model,
    Offset,
    read_fields,
    read_paging,
    show,
    show_gaps,
)
from linkwise.messages import counted, printable

if TYPE_CHECKING:
    from rich.text import Text

    from linkwise.client import Client
    from linkwise.client.replies import Found, Passages, SearchResult, ValueCount

Typos = Annotated[bool, typer.Option(help="Also match near spellings of a rare word.")]
Match = Annotated[
    Literal["any", "all"], typer.Option(help="With all, a result must hold every word.")
]
Alpha = Annotated[float | None, typer.Option(min=0, max=1, help="From 0 (words) to 1 (vectors).")]


def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(help="""The words to look for; '"two words"' must stand side by side."""),
    ] = None,
    typos: Typos = True,
    match: Match = "any",
    prefix: Annotated[bool, typer.Option("--prefix", help="The last word is unfinished.")] = False,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Words that a result must not hold.")
    ] = None,
    facets: Annotated[
        list[str] | None, typer.Option(metavar="FIELDS", help="Count these over all matches.")
    ] = None,
    facet_limit: Annotated[
        int | None, typer.Option(min=1, help="The most values for each facet.")
    ] = None,
    sort: Annotated[
        list[str] | None, typer.Option(metavar="FIELD:asc|desc", help="Relevance breaks ties.")
    ] = None,
    distinct: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Only the best result for each value.")
    ] = None,
    boosts: Annotated[
        str | None, typer.Option(metavar="JSON", help="In the place of the collection's.")
    ] = None,
    collections: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Search these as one list.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what scores are made of.")
    ] = False,
    fields: Fields = None,
    alpha: Alpha = None,
    model: Model = None,
    filter: Filter = None,
    limit: Limit = 10,
    offset: Offset = 0,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Search the documents. With no words, browse them by --filter, --sort or --facets."""
    if not (query or filter or sort or facets):
        raise typer.BadParameter("give some words, or --filter, --sort or --facets")
    paging = read_paging(filter, limit, offset)
    with connect(url, collection) as client:
        reply = client.search(
            " ".join(query or ()),
            typos=None if typos else False,
            match=None if match == "any" else match,
            prefix=prefix or None,
            exclude=" ".join(exclude or ()) or None,
            facets=",".join(facets or ()) or None,
            facet_limit=facet_limit,
            sort=",".join(sort or ()) or None,
            distinct=distinct,
            boosts=parse_json("--boosts", boosts),
            collections=",".join(collections or ()) or None,
            explain=explain or None,
            fields=read_fields(fields),
            alpha=alpha,
            model=model,
            **paging,
        )
    if as_json:
        print_json(reply)
    else:
        _show_found(reply)


def passages(
    query: Annotated[list[str], typer.Argument(help="A question, or the words to look for.")],
    typos: Typos = True,
    match: Match = "any",
    alpha: Alpha = None,
    fields: Fields = None,
    filter: Filter = None,
    limit: Limit = 5,
    per_document: Annotated[int, typer.Option(min=1, help="The most from one document.")] = 3,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Print the passages that answer a question, each under its page and its headings."""
    condition = parse_object("--filter", filter)
    with connect(url, collection) as client:
        reply = client.passages(
            " ".join(query),
            limit=limit,
            per_document=per_document,
            filter=condition,
            typos=typos,
            match=match,
            alpha=alpha,
            fields=read_fields(fields),
        )
    if as_json:
        print_json(reply)
    else:
        _show_passages(reply)


def fields(
    filter: Filter = None,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """List the metadata fields, with their types and commonest values."""
    condition = parse_object("--filter", filter)
    with connect(url, collection) as client:
        found = list(client.fields(filter=condition))
    if as_json:
        print_json({"results": found})
    elif not found:
        say("No document has metadata.", aside=True)
    else:
        rows = (
            [
                field["name"],
                field["type"] + " list" * field["is_list"],
                f"{field['count']:,}",
                _counts(field["values"]) + ", …" * (field["distinct"] > len(field["values"])),
            ]
            for field in found
        )
        print_table(["Field", "Type", "Documents", "Values"], rows)


def synonyms(
    add: Annotated[
        list[str] | None, typer.Option(metavar="TERMS", help="A group, as in 'pto, time off'.")
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="Drop the groups that hold it.")
    ] = None,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """List the groups of words that stand for each other in a search, or change them."""
    added = [[term.strip() for term in group.split(",")] for group in add or ()]
    if any(len(group) < 2 for group in added):
        raise typer.BadParameter("--add needs two terms or more, with commas between them")
    with connect(url, collection) as client:
        groups = _stored_groups(client, may_create=bool(added))
        for term in remove or ():
            kept = [g for g in groups if term.casefold() not in map(str.casefold, g)]
            if kept == groups:
                raise typer.BadParameter(f"--remove: no group holds {term!r}")
            groups = kept
        if added or remove:
            groups += (group for group in added if group not in groups)
            client.set_synonyms(groups)
    if as_json:
        print_json({"groups": groups})
    elif not groups:
        say("No synonyms.", aside=True)
    else:
        for group in groups:
            say(", ".join(group))


def _stored_groups(client: "Client", *, may_create: bool) -> list[list[str]]:
    from linkwise.client import ApiError

    try:
        return client.synonyms()
    except ApiError as error:
        if may_create and error.code == "collection_not_found":
            return []
        raise


def _show_found(reply: "Found") -> None:
    _show_notes(reply)
    is_explained = any("signals" in result for result in reply["results"])
    columns: Columns = {
        "Score": lambda result: result["score"],
        "Id": lambda result: ": ".join(filter(None, [result.get("collection"), result["id"]])),
        **({"Signals": _signals} if is_explained else {}),
        "Title": _title,
        "Snippet": lambda result: marked(result["snippet"], result["highlights"]["snippet"]),
    }
    show(reply, columns)
    for number, (field, values) in enumerate(reply["facets"].items()):
        if not number:
            say()
        say(f"{field}: {_counts(values) or 'no values'}")
    if reply["total"] > len(reply["results"]) or (reply["results"] and sys.stdout.isatty()):
        say(f"{counted(reply['total'], 'matching document')}.", aside=True)


def _show_passages(reply: "Passages") -> None:
    from linkwise.client.sections import trail_of

    _show_notes(reply)
    for number, passage in enumerate(reply["results"]):
        if number:
            say()
        section = passage["section"]
        place = passage["id"] + (f"#{section['id']}" if section and section["id"] else "")
        trail = " › ".join(trail_of(passage["title"], passage["headings"]))
        say(f"{passage['score']:.3f}  {place}  {trail}".rstrip())
        for line in passage["text"].splitlines():
            say(f"    {line.expandtabs(4)}".rstrip())
    show_gaps(reply)


def _show_notes(reply: "Found | Passages") -> None:
    for note in reply["notes"]:
        say(note, aside=True)
    if reply["corrected"]:
        say(f"Understood as: {reply['corrected']}", aside=True)


def _title(result: "SearchResult") -> "Text":
    title = marked(result["title"], result["highlights"]["title"])
    if (section := result["section"]) and section["title"] != result["title"]:
        title.append(printable(f" › {section['title']}"))
    notes = ["pinned"] * ("pinned" in result)
    notes += [f"and {result['others']:,} more"] if result.get("others") else []
    if sys.stdout.isatty() and result["matched"] == "meaning":
        notes.append("by meaning")
    elif sys.stdout.isatty() and result["missing"]:
        notes.append(f"lacks {', '.join(result['missing'])}")
    return title.append(printable(f" ({'; '.join(notes)})"), "dim") if notes else title


def _signals(result: "SearchResult") -> str:
    parts = dict(result["signals"])
    boost = parts.pop("boost")
    added = " + ".join(f"{name} {value:.2f}" for name, value in parts.items() if round(value, 2))
    return added if boost == 1 else f"({added}) × {boost:.3g}"


def _counts(values: Sequence["ValueCount"]) -> str:
    def written(value: object) -> str:
        return str(value).lower() if isinstance(value, bool) else str(value)

    return ", ".join(f"{written(each['value'])} ({each['count']:,})" for each in values)
