import msgspec
from celery import Celery, signals
from django.conf import settings
from kombu import serialization

# Plain JSON. kombu's own is slower, and builds objects from {"__type__": …} in a message.
serialization.register(
    "json",
    encoder=lambda body: msgspec.json.encode(body).decode(),
    decoder=msgspec.json.decode,
    content_type="application/json",
)

# Without the Django fix-up, which would close the database connection around every task.
app = Celery("linkcard", fixups=[])
# A plain dict is faster, and Celery looks up dozens of settings for every task.
app.config_from_object(
    {
        name.removeprefix("CELERY_").lower(): getattr(settings, name)
        for name in dir(settings)
        if name.startswith("CELERY_")
    }
)
app.set_default()


@signals.setup_logging.connect
def keep_our_logging(**kwargs: object) -> None:
    """Having a receiver at all stops Celery from configuring logging."""
