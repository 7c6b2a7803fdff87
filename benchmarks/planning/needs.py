"""From the cost of one operation to cores, bytes and dollars."""

import math
from collections import Counter

from benchmarks.planning.inputs import MONTH

GB = 1e9
OUR_ROLES = ("web", "fetch", "decoders", "proxy", "store", "beat")
THREADS_PER_WORKER = 200
DECODERS_PER_WORKER = 3
WHILE_MEASURED = {"web": 1, "fetch": 2, "decoders": 2 * DECODERS_PER_WORKER, "store": 1, "beat": 1}


class MissingRow(Exception):
    pass


class Measured:
    def __init__(self, rows):
        self._rows = rows

    def cores(self, row, rate):
        """The cores, by role, needed to do this row's work `rate` times a second."""
        by_role = self._row(row)["costs"]["Linkcard"]["cpu_us_by_role"]
        return Counter({role: spent * rate / 1e6 for role, spent in by_role.items()})

    def fact(self, row, name):
        return self._row(row)["facts"][name]

    def _row(self, name):
        if "figures" not in self._rows.get(name, {}):
            raise MissingRow(f"The plan needs the row {name}: scripts/benchmark --only {name}")
        return self._rows[name]


def preview_cores(measured, inputs):
    """Busy cores at the peak. Each download of a page or image also pays for TLS and the proxy."""
    illustrated = inputs.peak_fetches * inputs.image_share
    downloads = inputs.peak_fetches + illustrated
    guarding = measured.cores("guarded", downloads) - measured.cores("page", downloads)
    return (
        measured.cores("paced", inputs.peak_requests * inputs.hit_share)
        + measured.cores("page", inputs.peak_fetches - illustrated)
        + measured.cores("image", illustrated)
        + Counter({role: guarding[role] for role in ("fetch", "proxy")})
    )


def link_cores(measured, inputs):
    """Busy cores when the whole peak and a viral link meet in one region."""
    return (
        measured.cores("redirect-paced", inputs.peak_redirects)
        + measured.cores("redirect-hot", inputs.viral_redirects)
        + measured.cores("shorten", inputs.peak_redirects / inputs.redirects_per_link)
    )


def provided(busy_cores, inputs):
    return max(math.ceil(busy_cores / inputs.busy_share), 1)


def processes(measured, inputs):
    """Preview processes by role: one per core, because each runs Python on one core."""
    busy = preview_cores(measured, inputs)
    counts = {role: provided(busy[role], inputs) for role in OUR_ROLES}
    counts["beat"] = 1
    counts["fetch"] = max(counts["fetch"], math.ceil(inputs.in_flight / THREADS_PER_WORKER))
    counts["decoders"] = max(counts["decoders"], counts["fetch"] * DECODERS_PER_WORKER)
    return counts


def gigabytes(measured, inputs):
    """Memory, with every process at the peak that it reached with 370 fetches in flight."""
    peaks = measured.fact("in-flight", "megabytes")
    each = {role: peaks[role] / WHILE_MEASURED[role] for role in WHILE_MEASURED}
    each["proxy"] = measured.fact("guarded", "proxy_megabytes")
    return {role: count * each[role] / 1000 for role, count in processes(measured, inputs).items()}


def volumes(measured, inputs):
    """What is stored and sent for previews, with its unit."""
    cached = inputs.daily_cards * measured.fact("cached", "cache_bytes_per_card") / GB
    rows = inputs.daily_cards * measured.fact("million", "table_bytes_per_card") / GB
    images = inputs.daily_cards * inputs.image_share * inputs.kept_days
    photo = inputs.image_share * measured.fact("image", "photo_bytes")
    fetched = inputs.peak_fetches * (measured.fact("page", "page_bytes") + photo)
    answers = inputs.peak_requests * measured.fact("cached", "answer_bytes")
    views = inputs.peak_requests * inputs.image_share * inputs.image_views * inputs.image_bytes
    return {
        "Cards in Redis": (cached * inputs.cache_days, "GB"),
        "Cards in PostgreSQL, each day": (rows, "GB"),
        "Cards in PostgreSQL, all that are kept": (rows * inputs.kept_days, "GB"),
        "Images": (images * inputs.image_bytes / 1e12, "TB"),
        "Images, if all were like the benchmark's": (
            images * measured.fact("image", "copy_bytes") / 1e12,
            "TB",
        ),
        "From sites, at the peak": (fetched * 8 / 1e6, "Mbit/s"),
        "Cards to clients, at the peak": (answers * 8 / 1e6, "Mbit/s"),
        "Images to clients, at the peak and without a CDN": (views * 8 / 1e6, "Mbit/s"),
    }


def monthly_costs(measured, inputs):
    """Lines of what is bought, how much of it, and its price. Each region can take the peak."""
    busy, regions = link_cores(measured, inputs), inputs.regions
    redirects = inputs.mean_redirects * MONTH
    databases = regions + 1  # The primary, its standby, and a replica in each other region.
    row = {name: measured.fact("redirect", f"{name}_row_bytes") for name in ("shortlink", "total")}
    tallies = measured.fact("redirect", "tally_row_bytes") * inputs.tallies_per_link
    disk = inputs.stored_links * (sum(row.values()) + tallies) / GB
    cached_links = inputs.peak_redirects * 3600 * inputs.cached_link_share
    cache = math.ceil(cached_links * measured.fact("redirect", "cache_bytes_per_link") / GB)
    sent = redirects * (measured.fact("redirect", "answer_bytes") + inputs.handshake_bytes) / GB
    web_cores = provided(busy["web"], inputs) + inputs.spare_cores
    database_cores = max(provided(busy["postgres"], inputs), inputs.least_database_cores)
    return [
        ("Web cores", regions * web_cores, inputs.core_price),
        ("Cores for workers, beat, proxy and broker", inputs.worker_cores, inputs.core_price),
        ("Database cores", databases * database_cores, inputs.database_core_price),
        ("Database disk, GB", databases * disk, inputs.disk_gb_price),
        ("Backup, GB", disk, inputs.backup_gb_price),
        ("Redis, GB", regions * cache, inputs.cache_gb_price),
        ("Load balancers", regions, inputs.balancer_price),
        ("Connections, millions", redirects / 1e6, inputs.connections_price),
        ("DNS, millions", redirects / inputs.redirects_per_lookup / 1e6, inputs.lookups_price),
        ("Sent to visitors, GB", sent, inputs.egress_gb_price),
        (
            "Replication, GB",
            (regions - 1) * redirects * inputs.wal_bytes / GB,
            inputs.transfer_gb_price,
        ),
    ]


def total_cost(measured, inputs):
    return sum(amount * price for _, amount, price in monthly_costs(measured, inputs))
