"""proxy.py STATE: an HTTP proxy that tunnels to loopback, whatever host is asked for."""

import select
import socket

from common import WebHandler, log, serve


class Proxy(WebHandler):
    def do_CONNECT(self):
        log(method="CONNECT", path=self.path, status=200)
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as server:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            peers = {server: self.connection, self.connection: server}
            while data := (ready := select.select(peers, [], [])[0][0]).recv(65536):
                peers[ready].sendall(data)


serve(Proxy)
