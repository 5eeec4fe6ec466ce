// Links in a draft's text, and the text in other syntaxes.

const ADDRESS = /^[a-z][a-z\d+.-]*:/i;
const FENCED = /^ {0,3}(?<fence>```+|~~~+).*\n(?<block>[\s\S]*?)(?:^ {0,3}\k<fence>.*|$(?![\s\S]))/
  .source;
const CODE = /(?<ticks>`+)(?<code>.+?)\k<ticks>/.source;
const LINK = /(?<image>!?)\[(?<words>(?:\\.|[^\\[\]])*)\]\((?<href>[^\s)]+)(?: "[^"]*")?\)/.source;
const STRESS = /(?<stars>\*\*?)(?<stressed>[^\s*](?:.*?[^\s*])??)\k<stars>(?!\*)/.source;
const SITE = "https://site.invalid/";

/** Plain text is read as Markdown. */
export const formatOf = (text) =>
  /^\s*<(!doctype|[a-z][a-z\d]*[\s>])/i.test(text) && /<\/\w+>/.test(text) ? "html" : "markdown";

const encoded = (path) =>
  path
    .split("/")
    .map((part) =>
      encodeURIComponent(part).replace(/[()]/g, (sign) => (sign === "(" ? "%28" : "%29")),
    )
    .join("/");

/** The way from the page at `path` to the one with this id. */
export function hrefTo(id, path) {
  if (/^https?:\/\//.test(id)) return id.replace(/[\s()]/g, encoded);
  const [from, to] = [path.replace(/^\/+/, "").split("/").slice(0, -1), id.split("/")];
  while (from.length && to.length > 1 && from[0] === to[0]) {
    from.shift();
    to.shift();
  }
  return "../".repeat(from.length) + encoded(to.join("/"));
}

const escaped = (text) =>
  text.replace(
    /[&<>"]/g,
    (sign) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" })[sign],
  );
const unescaped = (markdown) => markdown.replace(/\\([!-/:-@[-`{-~])/g, "$1");

/** `words` are markup already, unless they are `plain`. */
export function linkMarkup(words, href, format, { plain = false } = {}) {
  if (format === "html") return `<a href="${escaped(href)}">${plain ? escaped(words) : words}</a>`;
  return `[${words.replace(plain ? /[[\]\\*`<]/g : /(?<!\\)[[\]]/g, "\\$&")}](${href})`;
}

/** Markdown whose links within the collection are wikilinks. */
export function asWikilinks(markdown, path) {
  return markdown.replace(new RegExp([FENCED, CODE, LINK].join("|"), "gm"), (whole, ...rest) => {
    const { image, words, href } = rest.at(-1);
    if (!href || image || ADDRESS.test(href) || /^(#|\/\/)/.test(href)) return whole;
    const { pathname, hash } = new URL(href, SITE + encoded(path.replace(/^\/+/, "")));
    const name = decoded(pathname.slice(1).replace(/\.md$/, "") + hash);
    const label = unescaped(words);
    if (/[[\]|]/.test(name + label)) return whole;
    return name === label ? `[[${name}]]` : `[[${name}|${label}]]`;
  });
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a `%` that was meant as one
  }
}

/** Paragraphs, headings, flat lists, code, emphasis and links. `published(href)` may replace one. */
export function asHtml(markdown, published) {
  function inline(text) {
    const pattern = new RegExp([CODE, LINK, STRESS, /\\.|[&<>"]/.source].join("|"), "g");
    return text.replace(pattern, (whole, ...rest) => {
      const { code, image, words, href, stars, stressed } = rest.at(-1);
      if (code) return `<code>${escaped(code)}</code>`;
      if (image) return `<img src="${escaped(href)}" alt="${escaped(words)}">`;
      if (href) return linkMarkup(inline(words), published(href), "html");
      if (stars) return tagged(stars === "*" ? "em" : "strong", inline(stressed));
      return escaped(unescaped(whole));
    });
  }

  function block(text) {
    const [, marks, title] = text.match(/^(#{1,6}) +(.*)$/) ?? [];
    if (marks) return tagged(`h${marks.length}`, inline(title));
    const [before, ...items] = text.split(/^(?:[-*+]|\d+[.)]) +/m);
    const list = items.map((item) => tagged("li", inline(item.trim()))).join("");
    const kind = /^\d/.test(text.slice(before.length)) ? "ol" : "ul";
    return (before && tagged("p", inline(before.trim()))) + (list && tagged(kind, list));
  }

  const prose = (text) =>
    text
      .split(/\n\s*\n|^(#{1,6} .*)$/m)
      .map((each) => each?.trim())
      .filter(Boolean)
      .map(block);
  const body = markdown.replace(/^---\n[\s\S]*?\n---\n/, "");
  let done = 0;
  const blocks = Array.from(
    body.matchAll(new RegExp(FENCED, "gm")),
    ({ 0: whole, index, groups }) => {
      const before = prose(body.slice(done, index));
      done = index + whole.length;
      return [...before, tagged("pre", tagged("code", escaped(groups.block)))];
    },
  );
  return [...blocks.flat(), ...prose(body.slice(done))].join("\n");
}

const tagged = (tag, content) => `<${tag}>${content}</${tag}>`;
