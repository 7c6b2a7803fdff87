"""The redirect's part of the full size, and a far region with a cache and a replica of its own."""

import asyncio
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psycopg

from tests.shortlinks.traffic import target_of
from tests.support.processes import Postgres, Redis, free_port, program
from tests.support.sites import eventually
from tests.support.stack import Stack

ROUND_TRIP_SECONDS = 0.15
# With these, Redis counts each key's uses exactly, from 5 to 255.
COUNT_USES = {"maxmemory-policy": "allkeys-lfu", "lfu-log-factor": 0, "lfu-decay-time": 0}


class Home(Stack):
    """Web processes, PostgreSQL and Redis. Redirects need no worker."""

    def __init__(self, *, webs=1, env=None):
        super().__init__("full", webs=webs, env=env)

    def start(self):
        self._start_stores()
        self.key = self.create_key("tests")
        for web in [self.add_web(f"web{number}", port) for number, port in enumerate(self.ports)]:
            web.wait_until_ready()
        return self

    def seed(self, prefix, count):
        """Links whose codes, once cached, stay so.

        They are renamed in the table, because a custom code is announced, and each process would
        drop it from the cache whenever its next poll came.
        """
        codes = [f"{prefix}{number}" for number in range(count)]
        for start in range(0, count, 1000):
            wanted = [{"url": target_of(code)} for code in codes[start:][:1000]]
            assert self.post("/api/v1/links/bulk", wanted).status_code == 201
        query = "UPDATE shortlinks_shortlink SET code = substr(url, %s) WHERE starts_with(url, %s)"
        self.sql(query, len(target_of("")) + 1, target_of(prefix))
        return codes

    def clicks(self, prefix=""):
        query = """SELECT code, clicks FROM shortlinks_total
                   JOIN shortlinks_shortlink ON id = link_id WHERE starts_with(code, %s)"""
        return dict(self.sql(query, prefix))

    def cache_uses(self, code):
        cache = self.parts["cache"].client()
        for setting in COUNT_USES.items():
            cache.config_set(*setting)
        return cache.object("freq", f"link:/{code}")

    @contextmanager
    def locked(self, table):
        """Whoever touches the table hangs until the block ends."""
        with psycopg.connect(self.env["DATABASE_URL"]) as connection:
            connection.execute(f"LOCK TABLE {table}")
            yield

    @contextmanager
    def slow_counter(self, times):
        """Each batch of clicks takes this many times as long as it would.

        Batches take turns, so that one's wait for another is not multiplied too.
        """
        self.sql(f"""CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_WHEN = 'BEFORE' THEN
                PERFORM pg_advisory_xact_lock(0);
                PERFORM set_config('dawdle.start', clock_timestamp()::text, true);
            ELSE
                PERFORM pg_sleep_for({times - 1}
                    * (clock_timestamp() - current_setting('dawdle.start')::timestamptz));
            END IF;
            RETURN NEW; END $$""")
        self.sql("""CREATE TRIGGER take_turn BEFORE INSERT ON shortlinks_clickbatch
            FOR EACH ROW EXECUTE FUNCTION dawdle();
            CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON shortlinks_clickbatch
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle()""")
        try:
            yield
        finally:
            self.sql("DROP FUNCTION dawdle CASCADE")


class Ocean:
    """A TCP relay that delays all that crosses it. While `is_cut`, nothing arrives."""

    def __init__(self, far_port):
        self.port, self._far_port = free_port(), far_port
        self.is_cut = self._is_closed = False
        threading.Thread(target=asyncio.run, args=[self._serve()], daemon=True).start()

    def close(self):
        self._is_closed = True

    async def _serve(self):
        server = await asyncio.start_server(self._relay, "127.0.0.1", self.port)
        while not self._is_closed:
            await asyncio.sleep(0.1)
        server.close()

    async def _relay(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._far_port)
            await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))

    async def _carry(self, reader, writer):
        under_way = asyncio.Queue()

        async def deliver():
            while parcel := await under_way.get():
                due, data = parcel
                await asyncio.sleep(due - time.monotonic())
                while self.is_cut:
                    await asyncio.sleep(0.05)
                writer.write(data)
            writer.close()

        delivery = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(2**16):
                under_way.put_nowait((time.monotonic() + ROUND_TRIP_SECONDS / 2, data))
        under_way.put_nowait(None)
        await delivery


class FarRegion:
    def __init__(self, home):
        self._home, self._primary = home, home.parts["postgres"]
        self.port = free_port()
        self.base = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.ocean = Ocean(self._primary.port)
        upstream = f"primary_conninfo=host=127.0.0.1 port={self.ocean.port} user=linkcard"
        self.replica = self._start("far replica", Postgres("-c", upstream, prepare=self._copy))
        self.cache = self._start("far cache", Redis())
        env = self._home.env | {
            "DATABASE_URL": f"postgres://linkcard@127.0.0.1:{self.ocean.port}/postgres",
            "DATABASE_REPLICA_URL": self.replica.url,
            "REDIS_URL": self.cache.url,
            "LINKCARD_AUTO_MIGRATE": "false",
            "LINKCARD_METRICS_PORT": "0",
        }
        self.web = self._home.add_web("far web", self.port, env=env).wait_until_ready()
        return self

    def __exit__(self, *exception):
        for part in (self.web, self.cache, self.replica, self.ocean):
            part.close()

    def ask_replica(self, query, *values):
        with psycopg.connect(self.replica.url, autocommit=True) as connection:
            return connection.execute(query, values).fetchone()[0]

    def catch_up(self):
        [(position,)] = self._home.sql("SELECT pg_current_wal_flush_lsn()::text")
        query = "SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn"
        assert eventually(lambda: self.ask_replica(query, position), 60)

    @contextmanager
    def lagging(self):
        self.ask_replica("SELECT pg_wal_replay_pause()")
        try:
            yield
        finally:
            self.ask_replica("SELECT pg_wal_replay_resume()")

    def _start(self, name, part):
        self._home.parts[name] = part
        return part.start()

    def _copy(self, replica):
        command = [program("pg_basebackup"), "-d", self._primary.url, "-D", replica.folder]
        command += ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        subprocess.run(command, check=True, capture_output=True, **replica.as_owner)
