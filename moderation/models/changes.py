from collections.abc import Iterable
from typing import Any

from django.db import models, transaction
from django.dispatch import Signal

# Sent with `topic` and `subjects` in the process that made a change, once it is committed.
committed = Signal()


class Change(models.Model):
    """A row of the change feed. It tells every process to invalidate something it has cached."""

    topic = models.CharField(max_length=32)
    subject = models.TextField(blank=True)
    made_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.topic} {self.subject}"

    @staticmethod
    def announce(topic: str, *subjects: str) -> None:
        """Add a row for each subject. Call it in the transaction that makes the change."""
        rows = [Change(topic=topic, subject=subject) for subject in subjects or [""]]
        Change.objects.bulk_create(rows, batch_size=1000)
        transaction.on_commit(lambda: committed.send(Change, topic=topic, subjects=set(subjects)))


class Mirrored(models.Model):
    """A table that every process keeps in memory. After a bulk write, announce `topic` yourself."""

    topic: str

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            super().save(*args, **kwargs)
            Change.announce(self.topic, self.change_subject)

    @property
    def change_subject(self) -> str:
        """What tells a mirror which row to read again."""
        return f"{self._meta.model_name} {self.pk}"

    @classmethod
    def ids_in(cls, subjects: Iterable[str]) -> list[int]:
        """The ids of this table's rows among a change's subjects."""
        rows = (subject.partition(" ") for subject in subjects)
        return [int(pk) for name, _, pk in rows if name == cls._meta.model_name]

    @classmethod
    def announce_deletion(cls, sender: type[models.Model], **kwargs: Any) -> None:
        Change.announce(cls.topic, kwargs["instance"].change_subject)

    @classmethod
    def announce_deletions(cls) -> None:
        """Announce deletions by signal, because querysets and cascades do not call `delete`."""
        models.signals.post_delete.connect(cls.announce_deletion, sender=cls)
