"""The real pretrained encoder."""

from tests.support.jobs import run_jobs

MODEL = "Xenova/all-MiniLM-L6-v2"


def settle(settings, **options):
    return run_jobs(settings, quiet=True, skip=["digest"], **options)
