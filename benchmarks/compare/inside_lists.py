"""Large tables of takedowns and keys, for the row that measures them. Run as `inside` is."""

from django.db import connection, transaction

from benchmarks.compare import seeds
from moderation import audit, takedowns, targets
from moderation.accounts import keys
from moderation.models import Account, ApiKey, Change, Reach, Subscription, Takedown

ACTOR = audit.shell_user()
KEYS_AN_ACCOUNT = 4


def seed(takedown_count, key_count):
    """Takedowns of every reach, a tenth of them on the seeded cards' own sites, and keys."""
    requests = [takedowns.Request(_target(n), "Benchmark") for n in range(takedown_count)]
    takedowns.take_down_all(requests, ACTOR)
    accounts = Account.objects.bulk_create(
        Account(name=f"seeded {number}") for number in range(key_count // KEYS_AN_ACCOUNT)
    )
    ApiKey.objects.bulk_create(
        ApiKey(account=account, digest=keys.digest(f"{account.pk} {n}"), scopes=["preview"])
        for account in accounts
        for n in range(KEYS_AN_ACCOUNT)
    )
    Change.announce(ApiKey.topic)


@transaction.atomic
def put_aside():
    """Empty the lists: every takedown, every block list and the seeded keys."""
    Takedown.objects.update(restored_at="2999-01-01T00:00Z")
    ApiKey.objects.filter(start="").update(revoked_at="2999-01-01T00:00Z")
    with connection.cursor() as cursor:
        for table in ("subscription", "shard"):
            cursor.execute(f"CREATE TABLE aside_{table} AS TABLE moderation_{table}")
            cursor.execute(f"DELETE FROM moderation_{table}")
    _announce()


@transaction.atomic
def bring_back():
    Takedown.objects.update(restored_at=None)
    ApiKey.objects.filter(start="").update(revoked_at=None)
    with connection.cursor() as cursor:
        for table in ("subscription", "shard"):
            cursor.execute(f"INSERT INTO moderation_{table} TABLE aside_{table}")
            cursor.execute(f"DROP TABLE aside_{table}")
    _announce()


@transaction.atomic
def retire(first_takedown):
    """Leave the service as the other rows expect it."""
    Takedown.objects.filter(id__gte=first_takedown).update(restored_at="2999-01-01T00:00Z")
    ApiKey.objects.filter(start="").update(revoked_at="2999-01-01T00:00Z")
    Subscription.objects.filter(name="large").delete()
    _announce()


def _announce():
    Change.announce(Takedown.topic)
    Change.announce(ApiKey.topic)


def _target(number):
    host = seeds.host_of(number) if number % 10 == 1 else f"login.trap{number}.example"
    reach = Reach.values[number % (2 if number % 10 == 1 else 3)]
    value = host if reach == Reach.DOMAIN else f"https://{host}/offer/{number}/"
    return targets.Target(reach, value)
