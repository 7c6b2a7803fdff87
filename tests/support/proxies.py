"""Egress proxies for tests: ours on a thread, and Debian's Squid."""

import asyncio
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

from fetcher.egress.ip_policy import IPPolicy
from fetcher.proxy.server import Proxy
from fetcher.proxy.session import Limits
from tests.support.sites import NETWORK, eventually

SQUID_SETTINGS = """
http_port 127.0.0.1:{port}
acl sites dst {network}
http_access allow sites
http_access deny all
hosts_file {folder}/hosts
dns_nameservers {dns}
dns_timeout 1 seconds
dns_retransmit_interval 1 seconds
visible_hostname squid.test
cache deny all
cache_mem 0
access_log none
cache_log /dev/null
pid_filename none
netdb_filename none
pinger_enable off
shutdown_lifetime 0 seconds
"""


@contextmanager
def our_proxy(allow=(NETWORK,), **limits):
    """Gives the proxy's URL."""
    started = SimpleQueue()

    async def serve():
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        proxy = Proxy(IPPolicy.of(allow), Limits(**limits))
        await proxy.serve("127.0.0.1", 0, stop, lambda port: started.put((loop, stop, port)))

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    loop, stop, port = started.get(timeout=20)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()


@contextmanager
def squid(hosts):
    """Gives the URL of a Squid that reaches only mock sites, and knows only these names."""
    program = shutil.which("squid") or "/usr/sbin/squid"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # Started by root, Squid becomes another user.
        (folder / "hosts").write_text("".join(f"{ip} {host}\n" for host, ip in hosts.items()))
        # Its name server is an address of the mock web at which no site ever is.
        text = SQUID_SETTINGS.format(port=port, network=NETWORK, folder=folder, dns="127.8.0.255")
        (folder / "squid.conf").write_text(text)
        command = [program, "-N", "-n", f"test{port}", "-f", folder / "squid.conf"]
        with subprocess.Popen(command) as process:
            try:
                assert eventually(lambda: listens(port), 30), "Squid did not start."
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
