import sys

from linkwise.errors import LinkwiseError
from linkwise.logs import configure_logging
from linkwise.settings import Settings
from linkwise_worker.loop.worker import run_worker

if __name__ == "__main__":
    settings = Settings()
    configure_logging(settings)
    try:
        run_worker(settings)
    except LinkwiseError as error:
        sys.exit(error.detail)
