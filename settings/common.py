"""Settings of every process. None is a secret, except the broker's address."""

from settings import environment as env
from settings import logs

VERSION = "0.1.0"

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

LINKCARD_REDIS_CA_BUNDLE = env.certificates("LINKCARD_REDIS_CA_BUNDLE")
_broker = env.redis_url("CELERY_BROKER_URL", LINKCARD_REDIS_CA_BUNDLE)
LINKCARD_EMBEDDED = not _broker

LINKCARD_ALLOW_NETWORKS = env.networks("LINKCARD_ALLOW_NETWORKS")
LINKCARD_WEBHOOK_NETWORKS = env.networks("LINKCARD_WEBHOOK_NETWORKS")
LINKCARD_DENY_NETWORKS = env.networks("LINKCARD_DENY_NETWORKS")
LINKCARD_CA_BUNDLE = env.certificates("LINKCARD_CA_BUNDLE")
LINKCARD_EGRESS_PROXY = env.url("LINKCARD_EGRESS_PROXY", "http") or None
# The highest values are the bounds of `fetcher.jobs.messages`, and of the parser's input.
LINKCARD_FETCH_SECONDS = env.number("LINKCARD_FETCH_SECONDS", 5, most=30)
LINKCARD_MAX_REDIRECTS = env.number("LINKCARD_MAX_REDIRECTS", 5, least=0, most=20)
LINKCARD_MAX_PAGE_BYTES = env.number("LINKCARD_MAX_PAGE_BYTES", 2097152, least=2**14, most=2**24)
LINKCARD_MAX_IMAGE_BYTES = env.number("LINKCARD_MAX_IMAGE_BYTES", 5242880, least=2**14, most=2**26)
LINKCARD_BLOCK_LIST_MEGABYTES = env.number("LINKCARD_BLOCK_LIST_MEGABYTES", 256, most=2000)
LINKCARD_PARSER = env.choice("LINKCARD_PARSER", ("lexbor", "html5lib"), "lexbor")
LINKCARD_CHROMIUM = env.file("LINKCARD_CHROMIUM")
LINKCARD_DECODERS = env.number("LINKCARD_DECODERS", 3, least=2, most=256)
LINKCARD_MERGE_SLASHES = env.flag("LINKCARD_MERGE_SLASHES")
LINKCARD_SITES_FILE = env.file("LINKCARD_SITES_FILE")
LINKCARD_HEADLESS = env.flag("LINKCARD_HEADLESS")
LINKCARD_METRICS_PORT = env.number("LINKCARD_METRICS_PORT", 0, least=0, most=65535)
LINKCARD_METRICS_HOST = env.text("LINKCARD_METRICS_HOST", "127.0.0.1")

LOGGING_CONFIG = "logging.config.dictConfig"
LOGGING = logs.configuration(is_full_size=not LINKCARD_EMBEDDED)

CELERY_BROKER_URL = _broker or "memory://localhost"
# Only these settings override the environment's CELERY_BROKER_URL, which lacks our TLS options.
CELERY_BROKER_READ_URL = CELERY_BROKER_WRITE_URL = CELERY_BROKER_URL
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {"polling_interval": 0.01}
if _broker:
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        # Redelivery costs two more round trips a task, and `heal` requeues lost work sooner.
        "ack_emulation": False,
        "priority_steps": [0],
        "body_encoding": "utf-8",  # Otherwise images would be base64-encoded twice.
        "socket_timeout": 3,
        "socket_connect_timeout": 2,
        "socket_keepalive": True,
        "max_retries": 0,  # Of a publisher's connection. `heal` requeues what was not sent.
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_POOL_LIMIT = 32
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0}
CELERY_ACCEPT_CONTENT = ["json"]
CELERY_TASK_DEFAULT_QUEUE = "store"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False  # An isolated worker could control a trusted one.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_IMPORTS = ["fetcher.tasks", "fetcher.webhooks", "imaging.isolated_tasks"]
