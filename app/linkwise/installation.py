"""Which of the two distributions is installed, and what to add when a library is absent."""

from importlib.metadata import PackageNotFoundError, version

_LIGHT = "linkwise-light"
_EXTRAS = {"mcp": "mcp", "langchain_core": "langchain", "opensearchpy": "opensearch"}


def distribution() -> str:
    try:
        version(_LIGHT)
    except PackageNotFoundError:
        return "linkwise"
    return _LIGHT


def release() -> str:
    return version(distribution())


def how_to_add(extra: str) -> str:
    return f"pip install '{distribution()}[{extra}]'"


def advice_for(error: ModuleNotFoundError) -> str | None:
    """None if the installation should have had the module."""
    if extra := _EXTRAS.get((error.name or "").partition(".")[0]):
        return f"This needs the {extra} extra: {how_to_add(extra)}"
    if distribution() == _LIGHT:
        return (
            f"This needs the whole of Linkwise: the light install has no {error.name}. "
            "In a clone, run: pip uninstall linkwise-light && pip install ."
        )
    return None
