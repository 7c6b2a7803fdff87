"""A webhook receiver that checks each request with the Standard Webhooks library.

As a program, it prints each event that it accepts: `python -m tests.events.receiver PORT SECRET`.
"""

import json
import os
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from standardwebhooks import Webhook, WebhookVerificationError

HOST = "127.9.0.1"  # In the stacks' WEBHOOK_NETWORK.


class Receiver(ThreadingTCPServer):
    """`answer` maps an event to a status. `attempts` has every event, `events` the accepted."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, port=0, secret="", tls=None):
        super().__init__((HOST, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self.server_address[1]}/hook?to=chat"
        self.secret = secret
        self.answer = lambda event: 204
        self.attempts, self.events, self.forgeries = [], [], 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        try:
            event = Webhook(receiver.secret).verify(body, dict(self.headers))
        except WebhookVerificationError:
            receiver.forgeries += 1
            status = 401
        else:
            assert self.headers["webhook-id"] == str(event["id"])
            receiver.attempts.append(event)
            if (status := receiver.answer(event)) < 300:
                receiver.events.append(event)
        with suppress(OSError):  # The sender may have given up.
            self.send_response_only(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *arguments):
        pass


def _print(event):
    os.write(sys.stdout.fileno(), json.dumps(event).encode() + b"\n")
    return 204


if __name__ == "__main__":
    server = Receiver(int(sys.argv[1]), sys.argv[2])
    server.answer = _print
    server.serve_forever()
