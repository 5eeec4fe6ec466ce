"""Build a site with its real generator, in a bare theme and without any plugin that goes online."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from linkwise.readers.sites.config import read_settings, table
from linkwise.readers.sites.site import Site

_MKDOCS = """
import sys, mkdocs.commands.build, mkdocs.config, mkdocs.utils.yaml
with open(sys.argv[1], "rb") as file:
    settings = mkdocs.utils.yaml.yaml_load(file)
plugins = settings.get("plugins", [])
plugins = [{k: v} for k, v in plugins.items()] if isinstance(plugins, dict) else plugins
plugins = [each for each in plugins if isinstance(each, dict) and "redirects" in each]
bare = {"plugins": plugins, "hooks": [], "watch": [], "theme": "mkdocs", "strict": False}
run_code = ("mkautodoc", "mkdocs-click")
extensions = settings.get("markdown_extensions", [])
bare["markdown_extensions"] = [e for e in extensions if e not in run_code]
config = mkdocs.config.load_config(sys.argv[1], site_dir=sys.argv[2], **bare)
config.plugins.events["page_markdown"].append(lambda _, page, **__: page.meta.clear())  # templates
mkdocs.commands.build.build(config)
"""
_SPHINX = """
import os
from importlib.util import find_spec
os.chdir({home!r})
__file__ = os.path.abspath("conf.py")
exec(open(__file__, encoding="utf-8").read())
extensions = [e for e in globals().get("extensions", []) if find_spec(e.split(".")[0])]
extensions = [e for e in extensions if find_spec(e) and not e.endswith(("intersphinx", "viewcode"))]
html_theme, html_theme_options, html_sidebars, html_additional_pages = "basic", {{}}, {{}}, {{}}
templates_path = html_static_path = html_extra_path = []
html_logo = html_favicon = None
"""
_HUGO_KEEPS = re.compile(
    "baseurl|markup|permalinks|languages|defaultcontent.*|taxonomies|uglyurls|contentdir|disablepath.*"
)
_BOOK_KEEPS = ("site-url", "smart-punctuation")


def build(site: Site, out: Path, tools: Path) -> Path:
    """The folder of built pages. `tools` holds `python`, `hugo` and `mdbook`."""
    home, built = site.home.folder, out / "built"
    out.mkdir(parents=True, exist_ok=True)
    if site.label == "MkDocs":
        command = ["python", "-c", _MKDOCS, site.config_file(), built]
    elif site.label == "Sphinx":
        (out / "conf.py").write_text(_SPHINX.format(home=str(home)))
        command = ["python", "-m", "sphinx", "-q", "-c", out, home, built]
    elif site.label == "Hugo":
        command = ["hugo", "--source", _bare_hugo(site, out / "site"), "--destination", built]
    elif site.label == "mdBook":
        command = ["mdbook", "build", _bare_book(site, out), "--dest-dir", built]
    else:
        raise SystemExit(f"{site.root} is not a site of MkDocs, Sphinx, Hugo or mdBook")
    done = subprocess.run(
        [tools / command[0], *command[1:]], cwd=home, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(
            f"{site.label} could not build {home}:\n{(done.stdout + done.stderr)[-2000:]}"
        )
    return built


def _bare_book(site: Site, out: Path) -> Path:
    """Preprocessors are programs of their own, and mdBook refuses its earlier releases' keys."""
    html = table(read_settings(site.config_file()), "output", "html")
    lines = ["[book]", f"src = {json.dumps(str(site.content.folder))}", "[output.html]"]
    lines += [f"{key} = {json.dumps(html[key])}" for key in _BOOK_KEEPS if key in html]
    lines += ["[output.html.redirect]"]
    lines += [f"{json.dumps(a)} = {json.dumps(b)}" for a, b in table(html, "redirect").items()]
    (out / "book.toml").write_text("\n".join(lines))
    return out


def _bare_hugo(site: Site, copy: Path) -> Path:
    """Themes are fetched as modules, so each shortcode gets a stand-in that shows only its body."""
    home = site.home.folder
    shutil.copytree(home / "content", copy / "content", dirs_exist_ok=True)
    settings = {}
    for file in (*home.glob("config/_default/*.*"), site.config_file()):
        stated = read_settings(file)
        settings |= stated if file.stem in ("hugo", "config") else {file.stem: stated}
    settings = {key: value for key, value in settings.items() if _HUGO_KEEPS.fullmatch(key.lower())}
    settings |= {"refLinksErrorLevel": "WARNING", "disableKinds": ["rss", "sitemap"]}
    settings.setdefault("markup", {}).setdefault("goldmark", {})["renderer"] = {"unsafe": True}
    settings["security"] = {"allowContent": [".*"]}
    text = "".join(file.read_text() for file in (copy / "content").rglob("*.md"))
    paired = set(re.findall(r"\{\{[<%]\s*/([\w/-]+)", text))
    paired |= set(re.findall(r"\{\{[<%]\s*(\w[\w/-]*)[^{}]*(?<!\*)/[>%]\}\}", text))
    as_markdown = set(re.findall(r"\{\{%\s*(\w[\w/-]*)", text))
    addresses = set(re.findall(r"\](?:: |\()\{\{[<%]\s*(\w[\w/-]*)", text))
    files = {"hugo.json": json.dumps(settings)}
    for kind in ("single", "list"):
        files[f"layouts/_default/{kind}.html"] = "<main>{{ .Content }}</main>"
    for name in set(re.findall(r"\{\{[<%]\s*(\w[\w/-]*)", text)) - {"ref", "relref", "highlight"}:
        body = "{{ .Inner }}" if name in as_markdown else "{{ .InnerDeindent | markdownify }}"
        own = "".join(file.read_text() for file in home.rglob(f"*shortcodes/{name}.html"))
        if own and name not in as_markdown and not re.search("markdownify|RenderString", own):
            body = "<pre>{{ .Inner | htmlEscape }}</pre>"
        alone = "https://elsewhere.invalid/" * (name in addresses)
        files[f"layouts/shortcodes/{name}.html"] = body if name in paired else alone
    for name, content in files.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_text(content)
    return copy
