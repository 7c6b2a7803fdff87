"""Many requests at once, each on a connection of its own."""

import asyncio
import json
import resource
from urllib.parse import urlencode


def preview_at_once(stack, urls, *, then=None, **query):
    """Status and card of each URL, spread over the web processes.

    `then` runs once all requests have been sent.
    """
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))

    async def send(number, url):
        port = stack.ports[number % len(stack.ports)]
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        target = "/api/v1/preview?" + urlencode({"url": url, "wait": 15} | query)
        head = f"GET {target} HTTP/1.1\r\nHost: x\r\nX-API-Key: {stack.key}\r\nConnection: close"
        writer.write(f"{head}\r\n\r\n".encode())
        return reader, writer

    async def read(reader, writer):
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        return int(head.split()[1]), json.loads(body)

    async def ask():
        async with asyncio.timeout(90):
            connections = await asyncio.gather(*(send(*each) for each in enumerate(urls)))
            if then:
                await asyncio.to_thread(then)
            return await asyncio.gather(*(read(*connection) for connection in connections))

    return asyncio.run(ask())


def settled_cards(stack, urls, rounds=6):
    """Ask until no card is pending."""
    for _ in range(rounds):
        answers = preview_at_once(stack, urls)
        if all(status == 200 for status, _ in answers):
            break
    return [card for _, card in answers]
