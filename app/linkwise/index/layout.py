"""Which bases this release can map. Apart from `base`, so that the job loop need not load FAISS."""

# Raise this with any change to what a base holds. Bases of another layout are rebuilt.
LAYOUT = 14
BASE_KIND = f"base-{LAYOUT}"  # in its key, so that nobody need fetch a base to learn its layout


def is_outdated(base_key: str | None) -> bool:
    return base_key is not None and f"-{BASE_KIND}-" not in base_key
