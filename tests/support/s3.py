"""A real S3 server, SeaweedFS, on loopback."""

import os
import shutil
import tempfile
from contextlib import suppress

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
