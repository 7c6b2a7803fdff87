"""nginx as one process: a mock site, or a baseline."""

import shutil
import tempfile
from pathlib import Path

from tests.support.processes import Process, free_port, is_listening, program

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 8192; }}
http {{
    access_log off;
    keepalive_requests 100000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen {port} {tls} backlog=4096; root .; {server} }}
}}
"""


class Nginx(Process):
    def __init__(self, server, files=None, *, tls=False):
        self.port = free_port()
        self.scheme = "https" if tls else "http"
        self.folder = Path(tempfile.mkdtemp(prefix="linkcard-nginx-"))
        configuration = CONFIGURATION.format(port=self.port, server=server, tls="ssl" * tls)
        for name, content in {"nginx.conf": configuration.encode(), **(files or {})}.items():
            (self.folder / name).write_bytes(content)
        command = [program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
        super().__init__(command, is_ready=lambda: is_listening(self.port))

    def close(self):
        super().close()
        shutil.rmtree(self.folder, ignore_errors=True)
