"""Every route, with requests that would bring out the secrets of `planted.py`.

A request is a URL, or a URL and a body. `{hidden}` stands for a hidden document's id, and `{word}`
for a word that only hidden documents hold. The reply must be that for an unknown one.
"""

PUBLIC = {"GET /healthz", "GET /readyz"}

DRAFT = {"text": "tide mast {word} comet", "links": ["sea/02", "{hidden}"], "limit": 100}
MARKUP = {"text": "[[{hidden}]] and [tide](/{hidden}) mast", "format": "markdown", "limit": 100}
VERDICTS = ("accept", "reject", "clear")

HONOURED = {
    "GET /whoami": ["/whoami"],
    "GET /collections": ["/collections"],
    "GET /documents": [
        "/documents",
        "/documents?include=links&filter={}",
        "/documents?brief=true",
        "/documents?limit=1&after=sea/00",
        '/documents?filter={"$id": "{hidden}"}',
        '/documents?filter={"$or": [{"open": false}, {"open": true}]}',
    ],
    "GET /documents/{id}": [
        "/documents/sea/00?include=titles,embedding",
        "/documents/sea/01?include=titles",
        "/documents/{hidden}",
        "/documents/{hidden}-formerly?include=embedding",
    ],
    "GET /export": ["/export", "/export?vectors=geld"],
    "GET /feedback": ["/feedback", "/feedback?limit=1", "/feedback?source={hidden}"],
    "POST /feedback": [
        ("/feedback", {"source": source, "target": target, "verdict": verdict})
        for source, target in (("{hidden}", "sea/00"), ("sea/00", "{hidden}"))
        for verdict in VERDICTS
    ],
    "GET /search": [
        "/search?q=tide+comet&limit=100&facets=subject,team,open",
        "/search?q=tide",
        "/search?q={word}&typos=false",
        "/search?q={word}&typos=false&alpha=1&model=geld",
        "/search?q=tide+{word}&typos=false&alpha=0.5",
        "/search?q=tide+{word}&typos=false&match=all",
        "/search?q=marmalate",
        "/search?q=marm&prefix=true",
        "/search?sort=team:desc&facets=team&limit=100",
        "/search?q=tide+comet&limit=100&explain=true&distinct=open&facets=team",
        "/search?q=harbour&limit=100&explain=true",  # which has pins
        "/search?q=harbour&sort=team:asc&facets=team&distinct=subject",
        "/search?q=tide+{word}&typos=false&collections=default&explain=true",
    ],
    "POST /search": [
        ("/search", {"q": "tide {word}", "typos": False, "facets": ["team"]}),
        ("/search", {"q": "tide", "boosts": [{"filter": {"$id": "{hidden}"}, "factor": 9}]}),
        ("/search", {"q": "tide {word}", "collections": ["default", "annex"], "typos": False}),
        ("/search", {"q": "marmalate", "collections": "annex,default", "facets": "team"}),
        ("/search", {"q": "harbour", "collections": "annex,default", "distinct": "open"}),
    ],
    "POST /clicks": [
        ("/clicks", {"q": "tide", "id": id}) for id in ("{hidden}", "{hidden}-formerly")
    ],
    "GET /passages": [
        "/passages?q=tide+comet&limit=100&per_document=100",
        "/passages?q=tide",
        "/passages?q={word}&typos=false",
        "/passages?q=tide+{word}&typos=false&match=all",
        "/passages?q=tide+{word}&typos=false&alpha=0.5",
        "/passages?q=marmalate",
        '/passages?q=tide&filter={"$id": "{hidden}"}',
    ],
    "POST /passages": [("/passages", {"q": "tide {word}", "typos": False, "limit": 100})],
    "GET /fields": ["/fields?facet_limit=100"],
    "GET /similar/{id}": [
        "/similar/sea/00",
        "/similar/sea/00?model=geld&limit=100",
        "/similar/{hidden}",
        "/similar/{hidden}-formerly",
    ],
    "POST /similar": [
        ("/similar", DRAFT),
        ("/similar", MARKUP),
        ("/similar", {"text": "{word}", "model": "geld"}),
        ("/similar", {"id": "{hidden}"}),
        ("/similar", {"positive": ["{hidden}"]}),
        ("/similar", {"positive": ["sea/00"], "negative": ["{hidden}"]}),
    ],
    "GET /suggest-links": [
        "/suggest-links?limit=1000&explain=true&include_backlinks=true",
        "/suggest-links?id=sea/00&limit=100&explain=true&include_linked=true",
        "/suggest-links?id=sea/00&limit=100&explain=true&direction=in",
        "/suggest-links?id={hidden}",
    ],
    "POST /suggest-links": [
        ("/suggest-links", DRAFT | {"explain": True, "path": "{hidden}"}),
        ("/suggest-links", MARKUP),
        ("/suggest-links", {"id": "{hidden}", "direction": "in"}),
    ],
    "POST /write-links": [
        ("/write-links", {"text": "tide", "format": format, "links": [{"target": target}]})
        for format in ("markdown", "text")
        for target in ("{hidden}", "{hidden}-formerly")
    ]
    + [
        ("/write-links", {"text": text, "format": "markdown", "path": "a/b/c"} | more)
        for text in ("[x]({hidden}) [y](/{hidden}) mast", "[[{hidden}]] [[{hidden}-formerly]]")
        for more in ({"moved_from": ""}, {"links": [{"target": "sea/02", "see_also": True}]})
    ],
    "GET /variance": ["/variance?limit=100"],
    "GET /variance/{id}": ["/variance/sea/00", "/variance/{hidden}"],
    "GET /map": ["/map?include=metadata"],
    "GET /audit": [
        f"/audit?kind={kind}&limit=100" for kind in ("orphans", "dangling", "duplicates")
    ]
    + [f"/audit?kind={kind}&limit=100&min_score=0" for kind in ("unfocused", "odd-links")],
}

# A filtered key gets a 403, whatever it sends.
REFUSED = {
    "POST /documents",
    "PATCH /documents/{id}",
    "DELETE /documents/{id}",
    "POST /delete-documents",
    "POST /withdraw-documents",
    "POST /preview-documents",
    "POST /import",
    "POST /links",
    "DELETE /links",
    "DELETE /collections/{name}",
    "GET /changes",
    "POST /lookup",
    "GET /synonyms",
    "PUT /synonyms",
    "GET /search-settings",
    "PATCH /search-settings",
    "GET /queries",
    "POST /audit/dismissals",
    "DELETE /audit/dismissals",
    "POST /embed",
    "POST /v1/embeddings",
    "GET /words",
    "GET /topics",
    "GET /topics/{n}",
    "POST /train",
    "GET /jobs",
    "GET /jobs/{id}",
    "DELETE /jobs/{id}",
    "GET /models",
    "PATCH /models/{version}",
    "POST /models/{version}/activate",
    "POST /keys",
    "GET /keys",
    "PATCH /keys/{id}",
    "DELETE /keys/{id}",
    "GET /metrics",
}
