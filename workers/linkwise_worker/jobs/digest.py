"""The `digest` job."""

from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from linkwise.index.base import load_base
from linkwise.index.layout import is_outdated
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.ranking.digest import write_digest
from linkwise.ranking.suggest.missing_links import find_missing_links
from linkwise_worker.jobs.map import draw_map
from linkwise_worker.jobs.task import Products, Task


def digest(task: Task) -> Products:
    """What takes a pass over the whole collection: its best missing links, and its map."""
    if task.base_key is None or is_outdated(task.base_key):
        return Products()
    encoder = DraftEncoder.of(task.settings)
    base = load_base(task.artefacts.fetch(task.base_key), task.version(), encoder)
    with threadpool_limits(1), ThreadPoolExecutor(1) as aside:
        points = aside.submit(draw_map, base)  # it seldom holds the interpreter's lock
        missing = find_missing_links(base, task.stage("suggesting", 0, 0.9))
        task.report("mapping", 0.9)
    folder = task.scratch / "digest"
    write_digest(folder, base, task.version_key, missing, points.result())
    return Products(digest=folder)
