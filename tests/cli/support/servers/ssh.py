"""ssh.py STATE SSHD CONFIG: the real sshd, started for each connection. Faults: down, hang."""

import socket
import socketserver
import subprocess
import sys

from common import STATE, fault, hang, log, serve


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        if fault() == "hang":
            return hang()
        if fault() == "down":
            return log(fault="down")
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        log(connected=True)
        command = [sys.argv[2], "-i", "-f", sys.argv[3], "-E", f"{STATE}.sshd"]
        subprocess.run(command, stdin=self.request, stdout=self.request)


serve(Handler)
