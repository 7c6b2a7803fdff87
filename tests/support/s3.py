"""A real S3 server, SeaweedFS, and a stand-in for Amazon's permissions, both on loopback."""

import os
import shutil
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.processes import Process, free_port, is_listening, program

BUCKET = "linkcard"


class S3Server(Process):
    """`env` holds the settings of its bucket. What was stored outlives `kill` and `start`."""

    def __init__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="linkcard-s3-")
        keys = {"AWS_ACCESS_KEY_ID": "linkcard", "AWS_SECRET_ACCESS_KEY": os.urandom(16).hex()}
        self.env = keys | {
            "AWS_STORAGE_BUCKET_NAME": BUCKET,
            "AWS_S3_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_S3_REGION_NAME": "us-east-1",
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=self.env["AWS_S3_ENDPOINT_URL"],
            region_name=self.env["AWS_S3_REGION_NAME"],
            aws_access_key_id=keys["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=keys["AWS_SECRET_ACCESS_KEY"],
            config=Config(read_timeout=10, retries={"total_max_attempts": 1}, proxies={}),
        )
        command = [program("weed"), "server", "-s3", *self._options()]
        super().__init__(command, is_ready=self._stores, env=keys, cwd=self.folder)

    def names(self):
        return [
            item["Key"] for item in self.client.list_objects_v2(Bucket=BUCKET).get("Contents", [])
        ]

    def close(self):
        super().close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _options(self):
        options = {
            "dir": self.folder,
            "ip": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",  # Or each start would wait for an election.
            "master.volumeSizeLimitMB": 64,
            "volume.max": 20,
            "volume.minFreeSpace": 0,
            "volume.preStopSeconds": 0,
            "filer.localSocket": f"{self.folder}/filer.sock",
            "s3.localSocket": f"{self.folder}/s3.sock",
            "s3.port": self.port,
            "s3.port.grpc": free_port(),
            "s3.port.iceberg": 0,
        }
        for part in ("master", "volume", "filer"):
            options |= {f"{part}.port": free_port(), f"{part}.port.grpc": free_port()}
        return [f"-{name}={value}" for name, value in options.items()]

    def _stores(self):
        if not is_listening(self.port):
            return False
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=BUCKET)
            self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
            self.client.delete_object(Bucket=BUCKET, Key="ready")
            return True
        return False


class PolicedBucket(ThreadingHTTPServer):
    """A stand-in for Amazon's permissions, of which the bucket's user has those in `granted`.

    As Amazon documents, a missing key is 404 with s3:ListBucket and 403 without.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _PolicedHandler)
        self.granted = {"s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:ListBucket"}
        self.files = {}
        self.env = {
            "AWS_ACCESS_KEY_ID": "linkcard",
            "AWS_SECRET_ACCESS_KEY": "secret",
            "AWS_STORAGE_BUCKET_NAME": BUCKET,
            "AWS_S3_ENDPOINT_URL": f"http://127.0.0.1:{self.server_port}",
            "AWS_S3_REGION_NAME": "us-east-1",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _PolicedHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path in self.server.files:
            self._answer("s3:GetObject", 200, self.server.files[self.path])
        else:
            self._answer("s3:ListBucket", 404)

    def do_HEAD(self):
        self.do_GET()

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "s3:PutObject" in self.server.granted:
            self.server.files[self.path] = body
        self._answer("s3:PutObject", 200)

    def do_DELETE(self):
        if "s3:DeleteObject" in self.server.granted:
            self.server.files.pop(self.path, None)
        self._answer("s3:DeleteObject", 204)

    def _answer(self, permission, status, body=b""):
        if permission not in self.server.granted:
            status, body = 403, b"<Error><Code>AccessDenied</Code></Error>"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
