"""Runs inside the namespaces: `relay.py PORT=SOCKET... -- COMMAND` joins loopback ports to the supervisor's sockets."""

import os
import socket
import sys
import threading
from contextlib import suppress


def pour(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def serve(server: socket.socket, path: str) -> None:
    while True:
        near, _ = server.accept()
        near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        far = socket.socket(socket.AF_UNIX)
        with suppress(OSError):
            far.connect(path)
        for ends in ((near, far), (far, near)):
            threading.Thread(target=pour, args=ends).start()


def main() -> None:
    split = sys.argv.index("--")
    joints = [joint.split("=", 1) for joint in sys.argv[1:split]]
    servers = [(socket.create_server(("127.0.0.1", int(port))), path) for port, path in joints]
    if os.fork():
        os.execvp(sys.argv[split + 1], sys.argv[split + 1 :])
    os.closerange(0, 3)
    for server in servers:
        threading.Thread(target=serve, args=server).start()
    threading.Event().wait()


if __name__ == "__main__":
    main()
