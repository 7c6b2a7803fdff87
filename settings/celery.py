from celery import Celery, signals

# Without the Django fix-up, which would close the database connection around every task.
app = Celery("linkcard", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.setup_logging.connect
def keep_our_logging(**kwargs: object) -> None:
    """Having a receiver at all stops Celery from configuring logging."""
