"""Each real generator builds a page of addresses in every form, and judges `linkwise check`."""

import pytest

from benchmarks.check.verdicts import compare
from tests.support.checking import POTTERY, Checked

pytestmark = pytest.mark.generators

ADDRESSES = [
    *("{}.md", "./{}.md#heat", "{}.md#cold", "{}", "{}/", "{}.html", "../{}/", "../{}#heat"),
    *("/g/{}", "/g/{}/#heat", "/g/{}.md", "/g/{}.html", "../g/{}.md", "old/{}.md", "/g/old/{}/"),
]
FORMS = [*(f"[x]({address})" for address in ADDRESSES), '<a href="{}.md">x</a>']
PICTURES = ["![x](./{}.png)", '<img src="./{}.png" />', "![x](/g/{}.png)", "![x](old/{}.png)"]
PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010806000000"
    "1f15c4890000000d49444154789c63000100000500010d0a2db40000000049454e44ae426082"
)
STARLIGHT = """import starlight from '@astrojs/starlight';
export default {integrations: [starlight({title: 'Pots', pagefind: false})]};"""
COLLECTION = """import {defineCollection} from 'astro:content';
import {docsLoader} from '@astrojs/starlight/loaders';
import {docsSchema} from '@astrojs/starlight/schema';
export const collections = {
  docs: defineCollection({loader: docsLoader(), schema: docsSchema()})};"""
DOCUSAURUS = """export default {title: 'Pots', url: 'https://pots.example', baseUrl: '/',
  presets: [['classic', {docs: {routeBasePath: '/'}, blog: false}]]};"""
HUGO = {"hugo.toml": "baseURL = 'https://pots.example/'\nmarkup.goldmark.renderer.unsafe = true"}
HUGO["layouts/all.html"] = "<main>{{ .Content }}</main>"

# The content's folder, the config, and the pictures whose lack does not stop the build.
SITES = {
    "mkdocs": ("docs/", {"mkdocs.yml": "site_name: P\nsite_url: https://pots.example/"}, PICTURES),
    "mdbook": ("src/", {"book.toml": ""}, PICTURES),
    "hugo": ("content/", HUGO, PICTURES),
    "jekyll": ("", {"_config.yml": "plugins: [jekyll-relative-links]"}, PICTURES),
    "docusaurus": ("docs/", {"docusaurus.config.js": DOCUSAURUS}, PICTURES),
    "vitepress": ("", {".vitepress/config.mjs": "export default {}"}, PICTURES[:2]),
    "starlight": (
        "src/content/docs/",
        {"astro.config.mjs": STARLIGHT, "src/content.config.ts": COLLECTION},
        PICTURES[:3],
    ),
}


@pytest.mark.parametrize("name", SITES)
def test_the_links_reported_are_those_that_fail(tmp_path, pytestconfig, name):
    content, config, pictures = SITES[name]
    pages = {f"g/target{n}.md": "## Heat\n\nWords." for n in range(len(FORMS))}
    written = [form.format(f"target{n}") for n, form in enumerate(FORMS)]
    written += [form.format(f"picture{n}") for n, form in enumerate(pictures)]
    pages |= {
        "g/a.md": "\n\n".join(written),
        f"{'_' * (name == 'hugo')}index.md": "Welcome.",
    } | POTTERY
    top = "" if name == "mdbook" else "---\ntitle: {}\n---\n"
    files = {id: top.format(id[:-3].replace("-", " ")) + text for id, text in pages.items()}
    files |= {f"g/picture{n}.png": PIXEL for n in range(len(pictures))}
    if name == "mdbook":
        files["SUMMARY.md"] = "\n".join(f"- [{id}]({id})" for id in pages)
    site = Checked(tmp_path / "site", config | {content + id: text for id, text in files.items()})
    tools = pytestconfig.rootpath / ".generators/bin"

    result = compare(site.commit().root, tmp_path, tools, set(), most_added=5)

    assert result.reported == result.failing and 4 < len(result.failing) < len(written)
    assert result.fixed and result.added and not result.newly_failing
