"""The web console: static files that call the public routes from the browser."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException
from xxhash import xxh3_64_hexdigest

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).parents[1] / "console"
# Not `mimetypes`: it reads the machine's own table, and browsers refuse a mistyped module.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy to make trusted values, `innerHTML` and its kin throw.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-cache",  # revalidate, or an upgrade could mix old and new modules
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


@router.api_route("/", methods=["GET", "HEAD"])
def console_page(request: Request) -> Response:
    return _reply(request, _FOLDER / "index.html")


@router.api_route("/console/{name:path}", methods=["GET", "HEAD"])
def console_asset(request: Request, name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404)
    return _reply(request, _assets()[name])


@cache
def _assets() -> dict[str, Path]:
    """A request can only choose from this list, so it never names a path."""
    return {
        file.relative_to(_FOLDER).as_posix(): file
        for file in _FOLDER.rglob("*")
        if file.suffix in _MEDIA_TYPES and file.suffix != ".html"
    }


def _reply(request: Request, file: Path) -> Response:
    content = file.read_bytes()
    tag = f'"{xxh3_64_hexdigest(content)}"'  # of the content, so that replicas agree
    headers = _HEADERS | {"ETag": tag}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[file.suffix])
