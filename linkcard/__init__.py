"""The program: the CLI, the ASGI and Celery apps, root URLs, workers, health and metrics."""
