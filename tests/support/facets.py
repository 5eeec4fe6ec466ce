"""Random metadata, and a slow, literal reading of facets and sorting."""

from collections import Counter

SCALARS = [True, False, None, -2.5, -1, 0, 1, 1.0, 2**53 + 1, 2**64 - 1, -1e19, 1e300]
SCALARS += ["", "1", "true", "x", "X", "xy", "é", "😀"]
FIELDS = ["team", "day", "tags", "any", "owner.name", "late", "absent"]


def random_metadata(random, age):
    """Later ages bring values and a field that earlier ones lack, and make `team` a list."""
    team = random.choice(["infra", "data", f"new-{age}"])
    metadata = {
        "team": [team, "all"] if age >= 5 else team,
        "day": random.randrange(2000) / 2,
        "tags": [f"t{random.randrange(5 + age)}" for _ in range(random.randrange(4))],
        "any": random.choice([random.choice(SCALARS), [random.sample(SCALARS, 2), "x"], {"a": 1}]),
        "owner": random.choice([{"name": "a"}, [{"name": "b"}, {"name": f"a{age}"}]]),
        **({"late": random.choice([-age, f"{age}", True])} if age else {}),
    }
    return {name: value for name, value in metadata.items() if random.random() < 0.8}


def leaves(value, field=""):
    """(field, value) for each value within, lists and objects included."""
    yield field, value
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, f"{field}.{name}" if field else name)
    elif isinstance(value, list):
        for element in value:
            yield from leaves(element, field)


def typed(value):
    """It tells `true` from 1, and sorts booleans before numbers before strings."""
    return [bool, float, str].index(float if type(value) is int else type(value)), value


def values_of(metadata, field):
    held = (value for name, value in leaves(metadata) if name == field)
    return {typed(value) for value in held if isinstance(value, bool | int | float | str)}


def counted(metadatas, field):
    counts = Counter(value for metadata in metadatas for value in values_of(metadata, field))
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))


def as_counted(facet):
    return [(typed(entry["value"]), entry["count"]) for entry in facet]


def in_order(ids, metadata_by_id, sort):
    """`ids` come by relevance."""
    for field, direction in reversed([key.split(":") for key in sort]):
        foremost = max if direction == "desc" else min
        held = {id: {id} if field == "$id" else values_of(metadata_by_id[id], field) for id in ids}
        present = [id for id in ids if held[id]]
        present.sort(key=lambda id: foremost(held[id]), reverse=direction == "desc")
        ids = present + [id for id in ids if not held[id]]
    return ids
