"""One API process, which serves a listening socket that it inherits from `linkwise serve`."""

import socket
import sys

import uvicorn

from linkwise.cli.supervisor import DRAIN_SECONDS

if __name__ == "__main__":
    config = uvicorn.Config(
        "linkwise.api.app:app_from_environment",
        factory=True,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,  # nothing reads the client's address or scheme
        # Longer than clients and load balancers keep idle connections, so that they close first.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])
