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


def preview_work(measured, inputs):
    """Each kind of work at the peak: its rate, and its busy cores by role."""
    hits = inputs.peak_requests * inputs.hit_share
    illustrated = inputs.peak_fetches * inputs.image_share
    plain = inputs.peak_fetches - illustrated
    downloads = inputs.peak_fetches + illustrated
    kept = downloads * inputs.busy_site_share
    views = inputs.peak_image_views

    def guarding(row, rate):
        more = measured.cores(row, rate) - measured.cores("page", rate)
        return rate, Counter({role: more[role] for role in ("fetch", "proxy")})

    return {
        "Cached cards": (hits, measured.cores("paced", hits)),
        "New pages without an image": (plain, measured.cores("page", plain)),
        "New pages with one": (illustrated, measured.cores("image", illustrated)),
        "TLS and the proxy, on a kept connection": guarding("guarded", kept),
        "TLS and the proxy, on a new one": guarding("guarded-new", downloads - kept),
        "Serving images": (views, measured.cores("stored-paced", views)),
    }


def preview_cores(measured, inputs):
    """Busy cores at the peak, by role."""
    return sum((cores for _, cores in preview_work(measured, inputs).values()), Counter())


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


def card_gigabytes(measured, inputs):
    """All cards that are kept, with their indexes. Each is charged for a reference to an image."""
    row = measured.fact("million", "card_row_bytes") + measured.fact("million", "naming_row_bytes")
    return inputs.daily_cards * inputs.kept_days * row / GB


def volumes(measured, inputs):
    """What is stored and sent for previews, with its unit."""
    cached = inputs.daily_cards * measured.fact("cached", "cache_bytes_per_card") / GB
    kept = inputs.daily_cards * inputs.kept_days
    rows = card_gigabytes(measured, inputs)
    larger = measured.fact("mix", "packed_bytes") - measured.fact("million", "packed_bytes")
    images = kept * inputs.image_share
    photo = inputs.image_share * measured.fact("image", "photo_bytes")
    fetched = inputs.peak_fetches * (measured.fact("page", "page_bytes") + photo)
    answers = inputs.peak_requests * measured.fact("cached", "answer_bytes")
    views = inputs.peak_image_views * inputs.image_bytes
    return {
        "Cards in Redis": (cached * inputs.cache_days, "GB"),
        "Cards in PostgreSQL, each day": (rows / inputs.kept_days, "GB"),
        "Cards in PostgreSQL, all that are kept": (rows, "GB"),
        "The same, if all pages were like those of many sizes": (rows + kept * larger / GB, "GB"),
        "Records of images in PostgreSQL": (
            images * measured.fact("million", "image_row_bytes") / GB,
            "GB",
        ),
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
