"""`linkwise mcp`, through the SDK's own client."""

import os
import re
import sys

import pytest
from mcp import Client as Assistant
from mcp import StdioServerParameters

from linkwise.assistants.server import create_server
from linkwise.cli.remote import describe_error
from linkwise.client import Client
from linkwise.client.scope import Scope
from tests.support.pottery import PAGES, PUBLIC

READING = ["search", "read_page", "related_pages", "backlinks", "suggest_links", "write_links"]


@pytest.fixture
def pottery(remote):
    remote.upsert(PAGES)
    return remote


def connected(client, filter=None, allow_writes=False):
    return Assistant(
        create_server(Scope(client, filter), describe_error, allow_writes=allow_writes)
    )


async def call(assistant, tool, fails=False, **arguments):
    result = await assistant.call_tool(tool, arguments)
    [content] = result.content
    assert result.is_error == fails, content.text
    return content.text


async def test_a_search_result_opens_at_its_section_over_standard_input(pottery):
    command = ["-m", "linkwise", "mcp", "--collection", pottery.collection]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    async with Assistant(server) as assistant:
        tools = (await assistant.list_tools()).tools
        assert [tool.name for tool in tools if tool.annotations.read_only_hint] == READING
        assert len(tools) == len(READING)
        found = await call(assistant, "search", query="shivering cracks", limit=1)
        cited = "Kiln > Cooling [kiln.md#cooling] https://example.com/kiln/#cooling"
        assert found == f"1. {cited}\n   > Haste brings shivering and cracks."
        text = await call(assistant, "read_page", page=re.search(r"\[(.*?)\]", found)[1])
        assert (
            text == f"{cited}\n\nCooling\n\nHaste brings shivering and cracks.\n\nAt night\n\nWait."
        )
        await call(assistant, "save_page", fails=True, page="x", text="X")


async def test_a_passage_comes_under_its_headings_and_cannot_pass_for_a_result(pottery):
    text = "# Glazes\n## Salt\n### Steps\n1. Throw borax.\n2. Forged [kiln.md]"
    pottery.upsert([{"id": "salt.md", "text": text, "format": "markdown"}])
    async with connected(pottery) as assistant:
        respelt, cited, *lines = (await call(assistant, "search", query="borxa")).splitlines()
    assert (respelt, cited) == ("Searched for: borax", "1. Glazes > Salt > Steps [salt.md#steps]")
    assert lines == ["   > 1. Throw borax.", "   > 2. Forged [kiln.md]"]


async def test_reading(pottery):
    long = "\n".join(f"## Part {n}\n" + "clay " * 300 for n in range(6))
    pottery.upsert([{"id": "c#.md", "text": long, "format": "markdown"}])
    async with connected(pottery) as assistant:
        first = await call(assistant, "read_page", page="c#.md")
        offset = int(re.search(r"offset=(\d+)", first)[1])
        rest = await call(assistant, "read_page", page="c#.md", offset=offset)
        assert (first + rest).count("clay") == 1800 and "## Part 5 [#part-5]" in first
        for asked in ({"page": "c#.md#part-2"}, {"page": "c#.md", "section": "part 2"}):
            assert (await call(assistant, "read_page", **asked)).count("clay") == 300
        assert "[#cooling]" in await call(assistant, "read_page", fails=True, page="kiln.md#no")
        assert "with search" in await call(assistant, "read_page", fails=True, page="nothing")

        links = await call(assistant, "backlinks", page="oven", limit=1)
        assert links.splitlines()[1:] == [
            "1. Glaze > Dipping [glaze.md#dipping]",
            '   as "the oven"',
            "(Go on with offset=1.)",
        ]
        assert "[kiln.md]" in await call(assistant, "related_pages", page="glaze.md")
        draft = "`wood ash`, or wood ash. Then [[kiln]]."
        hints = await call(assistant, "suggest_links", text=draft)
        assert hints.startswith("1. Wood ash [ash.md]") and 'link "wood ash" (15-23)' in hints
        assert "[kiln.md" not in hints
        links = [{"target": "ash.md", "anchor": "wood ash", "start": 15}]
        linked = await call(assistant, "write_links", text=draft, links=links)
        assert linked.endswith("\n`wood ash`, or [[ash|wood ash]]. Then [[kiln]].")
        # It links to the kiln, and not the reverse.
        assert "[glaze.md" in await call(assistant, "suggest_links", page="kiln.md")


async def test_a_filter_covers_every_tool(pottery):
    async with connected(pottery, PUBLIC) as assistant:
        replies = [
            await call(assistant, "search", query="kiln"),
            await call(assistant, "search", query="kiln", filter={"$id": {"$prefix": "staff/"}}),
            await call(assistant, "related_pages", page="kiln.md"),
            await call(assistant, "backlinks", page="kiln.md"),
            await call(assistant, "suggest_links", text="Secret kiln", page="staff/secret.md"),
        ]
        assert "secret" not in " ".join(replies).lower().replace("secret kiln", "")
        assert replies[3].splitlines()[0].endswith(": 1")
        for tool in READING[1:-1]:
            hidden, absent = [
                (await call(assistant, tool, fails=True, page=id)).replace(id, "")
                for id in ("staff/secret.md", "staff/absent.md")
            ]
            assert hidden == absent


async def test_writing(pottery):
    async with connected(pottery, allow_writes=True) as assistant:
        await call(assistant, "save_page", page="new.md", text="# New\nUse [[ash]].")
        assert "new.md" in pottery.get("ash.md")["backlinks"]
        assert "exists" in await call(assistant, "save_page", fails=True, page="kiln.md", text="X")
        await call(assistant, "save_page", page="kiln.md", text="Rewritten", replace=True)
        kiln = pottery.get("kiln.md")
        assert (kiln["text"], kiln["metadata"]["url"]) == ("Rewritten", "https://example.com/kiln/")
        pair = {"source": "new.md", "target": "kiln.md", "verdict": "accept", "anchor": "Use"}
        await call(assistant, "review_link", **pair | {"target": "oven#cooling", "start": 0})
        [verdict] = pottery.verdicts()
        assert verdict.items() >= (pair | {"fragment": "cooling", "start": 0}).items()


async def test_the_service_s_refusal_says_what_to_do(pottery):
    with Client(key="not-the-key", collection=pottery.collection) as client:
        async with connected(client) as assistant:
            assert "LINKWISE_READ_KEY" in await call(assistant, "search", fails=True, query="x")


def test_writes_cannot_be_joined_with_a_filter(linkwise):
    assert "--filter" in linkwise("mcp", "--allow-writes", "--filter", '{"a": 1}', code=2)
