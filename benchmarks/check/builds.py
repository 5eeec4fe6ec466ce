"""Build a site with its real generator, in a bare theme and without any plugin that goes online."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from linkwise.folders.git import repository_top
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
_JEKYLL_ALWAYS = ("jekyll-relative-links", "jekyll-optional-front-matter", "jekyll-readme-index")
_JEKYLL_KEEPS = {
    f"jekyll-{name}"
    for name in ("avatar", "feed", "include-cache", "redirect-from", "seo-tag", "sitemap")
}
_OFFLINE = {
    **{"ASTRO_TELEMETRY_DISABLED": "1", "NO_UPDATE_NOTIFIER": "1", "HUGO_ENABLEGITINFO": "false"},
    **{"HUGO_SECURITY_HTTP_URLS": "none", "HUGO_REFLINKSERRORLEVEL": "WARNING"},
}
_DOCUSAURUS = """
const isKept = (entry) => /content-|client-redirects|theme-classic/.test([entry].flat()[0]);
const bare = (entry) => !Array.isArray(entry) ? entry : [entry[0], {...entry[1],
  ...(entry[1].docs && {docs: {...entry[1].docs,
    showLastUpdateTime: false, showLastUpdateAuthor: false}})}];
export default {...own, onBrokenLinks: 'ignore', onBrokenAnchors: 'ignore',
  onBrokenMarkdownLinks: undefined,
  future: {v4: {removeLegacyPostBuildHeadAttribute: true}, faster: true},
  markdown: {...own.markdown,
    hooks: {onBrokenMarkdownLinks: 'warn', onBrokenMarkdownImages: 'warn'}},
  presets: (own.presets ?? []).map(bare),
  plugins: (own.plugins ?? []).filter(isKept), themes: (own.themes ?? []).filter(isKept)};
"""
_VITEPRESS = """
export default {...own, ignoreDeadLinks: true, lastUpdated: false, mpa: true,
  markdown: {...own.markdown, highlight: () => '<pre v-pre><code></code></pre>'}};
"""
_STARLIGHT = """
export default {...own, image: {service: {entrypoint: 'astro/assets/services/noop'}}};
"""
_WRAPPERS = {
    "Docusaurus": ("docusaurus build --no-minify --out-dir", "docusaurus.config.ts", _DOCUSAURUS),
    "VitePress": ("vitepress build --outDir", ".vitepress/config.mts", _VITEPRESS),
    "Starlight": ("astro build --outDir", "astro.config.mjs", _STARLIGHT),
}


def build(site: Site, out: Path, tools: Path, *, own_theme: bool = False) -> Path:
    """The folder of built pages, beside which `log.txt` has what the generator said.

    `tools` holds `python`, `hugo` and `mdbook`, and `node_modules` lies beside it. With
    `own_theme`, Hugo takes the project's templates. Such a build is made from a copy in `out`.
    """
    home, built, copies = site.home.folder, out / "built", out / "project"
    out.mkdir(parents=True, exist_ok=True)
    if site.label == "MkDocs":
        command = ["python", "-c", _MKDOCS, site.config_file(), built]
    elif site.label == "Sphinx":
        (out / "conf.py").write_text(_SPHINX.format(home=str(home)))
        command = ["python", "-m", "sphinx", "-q", "-c", out, home, built]
    elif site.label == "Hugo":
        source = _copy(site, out) if own_theme else _bare_hugo(site, out / "site")
        command = ["hugo", "--source", source, "--destination", built]
    elif site.label == "mdBook":
        command = ["mdbook", "build", _bare_book(site, out), "--dest-dir", built]
    elif site.label == "Jekyll":
        home = _copy(site, out)
        command = ["jekyll", "build", "--destination", built, *_bare_jekyll(site, home)]
    elif site.label in _WRAPPERS:
        # Below `node_modules`'s own folder: Astro cannot load its parts through a link from afar.
        copies = Path(tempfile.mkdtemp(prefix="build-", dir=tools.parent.resolve()))
        home = _copy(site, copies)
        if not (home / "package.json").exists():
            shutil.copy(tools.parent / "package.json", home)
        command = [*_wrapped(site, home).split(), built]
    else:
        raise SystemExit(f"{site.root} has no generator that can be run here")
    folders = (tools, tools.parent / "node_modules/.bin", os.environ["PATH"])
    environment = os.environ | _OFFLINE | {"PATH": os.pathsep.join(map(str, folders))}
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    (out / "log.txt").write_text(log := done.stdout + done.stderr)
    shutil.rmtree(copies, ignore_errors=True)
    is_whole = own_theme and re.search(r"error building site: logged \d+ error", log)  # offline
    if done.returncode and not is_whole:
        shutil.rmtree(built, ignore_errors=True)
        raise SystemExit(f"{site.label} could not build {site.home.folder}:\n{log[-2000:]}")
    return built


def _copy(site: Site, out: Path) -> Path:
    """Of the whole repository, since a config may reach anywhere in it. Returns the site's home."""
    top = repository_top(site.home.folder) or site.root
    unwanted = shutil.ignore_patterns(".git", "node_modules", "Gemfile*", "tsconfig.json")
    shutil.copytree(top, out / "project", symlinks=True, ignore=unwanted, dirs_exist_ok=True)
    return out / "project" / site.home.folder.relative_to(top)


def _wrapped(site: Site, home: Path) -> str:
    """Puts a config around the site's own, so that a broken link does not stop the build."""
    command, name, wrapper = _WRAPPERS[site.label]
    config = home / site.config_file().relative_to(site.home.folder)
    own = config.rename(config.with_stem("own"))
    (home / name).write_text(f"import own from {json.dumps(str(own))};\n{wrapper}")
    for theme in home.glob(".vitepress/theme/index.*"):
        theme.write_text("export {default} from 'vitepress/theme';")
    return command


def _bare_jekyll(site: Site, home: Path) -> list[str]:
    """With the plugins that GitHub Pages turns on and that change links."""
    settings = read_settings(site.config_file())
    plugins = {*_JEKYLL_ALWAYS, *_JEKYLL_KEEPS.intersection(settings.get("plugins", ()))}
    bare = {"plugins": sorted(plugins), "theme": None, "liquid": {"error_mode": "lax"}}
    bare["github"] = {"repository_url": "https://elsewhere.invalid"}  # which a plugin would fetch
    (home / "_bare.yml").write_text(json.dumps(bare))
    return ["--config", f"{site.config_file().name},_bare.yml"]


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
    if (home / "static").is_dir():
        shutil.copytree(home / "static", copy / "static", dirs_exist_ok=True)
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
