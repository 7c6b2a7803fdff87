"""A chat room whose links get their cards from Linkcard. It needs only the standard library.

    LINKCARD_URL=http://127.0.0.1:8000 LINKCARD_KEY=lc_… python chat.py [PORT]

The integration is `post`, `follow_events`, `apply` and `token_for`. The rest is a toy: messages
live in memory, and everybody is who they say they are.
"""

import json
import os
import sys
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]

LINKCARD = os.environ.get("LINKCARD_URL", "http://127.0.0.1:8000").rstrip("/")
KEY = os.environ.get("LINKCARD_KEY") or sys.exit("Set LINKCARD_KEY, or use examples/chat/run.")

messages: dict[str, Json] = {}  # By id, which is also the message's ref.
changes: list[str] = []  # The ids of messages, in the order in which they were posted or changed.
changed = threading.Condition()


def linkcard(path: str, body: Json | None = None, user: str = "") -> Any:
    headers = {"X-API-Key": KEY, "X-End-User": user, "Content-Type": "application/json"}
    request = Request(LINKCARD + path, json.dumps(body).encode() if body else None, headers)
    with urlopen(request, timeout=40) as response:
        return json.load(response)


def post(user: str, text: str) -> None:
    """1. Show the message at once, and send it to Linkcard under its id. It waits for no card."""
    message = {"id": uuid.uuid4().hex, "user": user, "text": text, "links": [], "cards": {}}
    publish(message)
    try:
        answer = linkcard("/api/v1/previews", {"text": text, "ref": message["id"], "wait": 0}, user)
    except OSError as error:  # The message stands without cards. Repeating the request is safe.
        print(f"No cards for a message: {error}", file=sys.stderr)
    else:  # Cards come as they get ready, and are shown in the order of their links.
        message["links"] = [each["card"]["url"] for each in answer["results"] if each.get("card")]
        publish(message)


def follow_events() -> None:
    """2. One loop hears of all cards. Save the cursor with your messages, and you miss nothing."""
    since = ""
    while True:
        try:
            page = linkcard(f"/api/v1/events?wait=30{since}")
        except OSError as error:
            print(f"Cannot read the events: {error}", file=sys.stderr)
            if isinstance(error, HTTPError) and error.code == 410:  # The cursor is too old.
                since = ""
            time.sleep(2)
            continue
        for event in page["results"]:
            apply(event)
        since = f"&since={page['cursor']}"


def apply(event: Json) -> None:
    """3. An event holds the card as it stands, so every type but one is handled the same way."""
    for message in filter(None, map(messages.get, event["refs"])):
        if event["type"] == "card.erased":
            message["cards"] = {}
        elif event["card"]["status"] != "pending":
            message["cards"] = message["cards"] | {event["url"]: event["card"]}
        publish(message)


def token_for(user: str) -> Any:
    """4. The key stays here. A browser gets a token, which only reads cards."""
    return linkcard("/api/v1/tokens", {"end_user": user})


def publish(message: Json) -> None:
    with changed:
        messages[message["id"]] = message
        changes.append(message["id"])
        changed.notify_all()


class Handler(BaseHTTPRequestHandler):
    FILES = {"/": "index.html", "/chat.js": "chat.js", "/chat.css": "chat.css"}
    TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}

    def do_GET(self) -> None:
        if self.path == "/stream":
            with suppress(ConnectionError):
                self.stream()
        elif name := self.FILES.get(self.path):
            file = Path(__file__).with_name(name)
            self.answer(self.TYPES[file.suffix], file.read_text().replace("$LINKCARD", LINKCARD))
        else:
            self.send_error(404)

    def do_POST(self) -> None:
        try:
            given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            user, text = str(given["user"]), str(given.get("text", ""))
        except (ValueError, TypeError, KeyError):
            return self.send_error(400, "Send JSON with a user.")
        if self.path == "/token":
            return self.answer("application/json", json.dumps(token_for(user)))
        if self.path == "/messages":
            post(user, text)
            return self.answer("application/json", "{}")
        return self.send_error(404)

    def stream(self) -> None:
        """Server-sent events: every message, and again whenever it changes."""
        self.answer("text/event-stream", "")
        sent = 0
        while True:
            with changed:
                while len(changes) == sent:
                    changed.wait()
                news, sent = dict.fromkeys(changes[sent:]), len(changes)
            for message_id in news:
                self.wfile.write(f"data: {json.dumps(messages[message_id])}\n\n".encode())

    def answer(self, content_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Security-Policy", f"default-src 'self' {LINKCARD}")
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8001
    threading.Thread(target=follow_events, daemon=True).start()
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server, suppress(KeyboardInterrupt):
        print(f"The chat is at http://127.0.0.1:{port}", flush=True)
        server.serve_forever()
