"""CPU of the guarded client and of the image pipeline, beside the plain way to do each.

Run as `python -m benchmarks.safety_costs`. It talks only to mock sites that it starts.
"""

import statistics
import time
from functools import partial

import requests
from django.conf import settings
from PIL import Image

from fetcher import client, sandbox
from imaging.pipeline import CARD_BOX, render
from tests.support.images import decode, encode
from tests.support.sites import NETWORK, Site, ca_bundle


def median_ms(function, rounds, clock=time.thread_time):
    """By default the CPU of this thread, which leaves out that of the mock site."""
    times = []
    for _ in range(rounds):
        start = clock()
        function()
        times.append(clock() - start)
    return statistics.median(times) * 1000


def compare(name, ours, baseline, rounds):
    mine, theirs = median_ms(ours, rounds), median_ms(baseline, rounds)
    print(f"{name:24} {mine:7.2f} ms, baseline {theirs:7.2f} ms, ratio {mine / theirs:.2f}")


def guarded_get(url):
    with client.get(url, headers={}, deadline=client.Deadline(5)) as response:
        return response.read(2 * 1024 * 1024).data


def plain_get(url):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url, verify=str(ca_bundle()), timeout=5).content


def plain_render(data):
    picture = decode(data).convert("RGB")
    picture.thumbnail(CARD_BOX, Image.Resampling.LANCZOS)
    return encode(picture, "WEBP")


def photo(size):
    """Blotches under grain, which is harder to encode than most photographs."""
    blotches = (Image.effect_noise((100, 60), 60).resize(size) for _ in "RGB")
    bands = [Image.blend(band, Image.effect_noise(size, 30), 0.25) for band in blotches]
    return encode(Image.merge("RGB", bands), "JPEG", quality=85)


def main():
    settings.configure(
        LINKCARD_ALLOW_NETWORKS=[NETWORK],
        LINKCARD_DENY_NETWORKS=[],
        LINKCARD_CA_BUNDLE=str(ca_bundle()),
        LINKCARD_EGRESS_PROXY=None,
        LINKCARD_DECODERS=2,
    )
    page = {"body": "".join(f"<p>Paragraph {n}" for n in range(6000)), "compress": "gzip"}
    for tls in (False, True):
        with Site({"/": page}, tls=tls) as site:
            gets = (partial(get, site.url()) for get in (guarded_get, plain_get))
            compare(f"100 KB page, {site.scheme}", *gets, rounds=200)
    for size in ((1200, 630), (4000, 3000)):
        data = photo(size)
        renders = partial(render, data, "card"), partial(plain_render, data)
        compare("JPEG {}x{}".format(*size), *renders, rounds=9)
    job = partial(sandbox.run, len, bytes(100_000), domain="site.test")
    print(f"Sandbox round trip with 100 KB: {median_ms(job, 500, time.perf_counter):.2f} ms")


if __name__ == "__main__":
    main()
