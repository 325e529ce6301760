"""A SOCKS 5 proxy on loopback. Whatever address it is asked for, it connects to one stand-in server."""

import select
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer


class SocksProxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.host, self.connections = target, f"127.0.0.1:{self.server_address[1]}", 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):  # "no password is needed", and then "connected"
            self.request.recv(300)
            self.request.sendall(reply)
        with socket.create_connection(self.server.target) as target:
            other = {self.request: target, target: self.request}
            while content := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(content)
