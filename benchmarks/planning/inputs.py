"""The load that Linkcard is designed for, and what the plan has to assume."""

from dataclasses import dataclass, field, replace

MONTH = 30 * 86_400


def stated(value, meaning):
    return field(default=value, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Inputs:
    daily_requests: float = stated(20e6, "Preview requests a day")
    peak_requests: float = stated(2300, "Preview requests a second at the peak")
    hit_share: float = stated(0.8, "Share answered from the cache")
    image_share: float = stated(0.6, "Share of new cards with an image")
    in_flight: float = stated(370, "Fetches in flight at the peak")
    cache_days: float = stated(1, "Days that a card stays in Redis")
    kept_days: float = stated(7, "Days that cards and images are kept")
    most_cores: float = stated(15, "Target: busy cores of previews at the peak")
    most_card_gb: float = stated(40, "Target: GB of cards in PostgreSQL")
    peak_redirects: float = stated(4000, "Redirects a second at the peak")
    viral_redirects: float = stated(12_000, "Redirects a second of one viral link")
    redirects_per_link: float = stated(50, "Redirects for each new link")
    regions: float = stated(3, "Regions that serve short links")
    budget: float = stated(7000, "Monthly budget for short links, $")

    busy_share: float = stated(0.5, "Assumed: how busy a core may be at the peak")
    busy_site_share: float = stated(0.5, "Assumed: share of downloads that find a kept connection")
    image_bytes: float = stated(80_000, "Assumed: mean size of our copy of an image")
    image_views: float = stated(1, "Assumed: downloads of a card's image for each request")
    mean_redirects: float = stated(1000, "Assumed: mean redirects a second, all regions together")
    handshake_bytes: float = stated(5000, "Assumed: TLS and TCP bytes sent with each redirect")
    spare_cores: float = stated(2, "Assumed: web cores to spare in each region")
    worker_cores: float = stated(4, "Assumed: cores that make the cards of short links")
    least_database_cores: float = stated(4, "Assumed: the smallest database server's cores")
    link_months: float = stated(24, "Assumed: months of links and clicks that are stored")
    tallies_per_link: float = stated(5, "Assumed: a link's click rows (day, referrer, country)")
    cached_link_share: float = stated(0.5, "Assumed: share of an hour's redirects with a new code")
    wal_bytes: float = stated(500, "Assumed: replication bytes for each redirect")
    redirects_per_lookup: float = stated(20, "Assumed: redirects for each DNS query")

    core_price: float = stated(35, "Assumed: $ a month for a core with 4 GB")
    database_core_price: float = stated(70, "Assumed: the same in a managed PostgreSQL")
    cache_gb_price: float = stated(25, "Assumed: $ a month for a GB of managed Redis")
    disk_gb_price: float = stated(0.115, "Assumed: $ a month for a GB of database disk")
    backup_gb_price: float = stated(0.095, "Assumed: $ a month for a GB of backup")
    egress_gb_price: float = stated(0.09, "Assumed: $ for a GB sent to visitors")
    transfer_gb_price: float = stated(0.02, "Assumed: $ for a GB between regions")
    balancer_price: float = stated(25, "Assumed: $ a month for a load balancer that ends TLS")
    connections_price: float = stated(0.1, "Assumed: $ for a million connections to it")
    lookups_price: float = stated(0.7, "Assumed: $ for a million geographic DNS queries")

    @property
    def peak_fetches(self):
        return self.peak_requests * (1 - self.hit_share)

    @property
    def peak_image_views(self):
        return self.peak_requests * self.image_share * self.image_views

    @property
    def daily_cards(self):
        return self.daily_requests * (1 - self.hit_share)

    @property
    def stored_links(self):
        return self.mean_redirects / self.redirects_per_link * MONTH * self.link_months

    def times(self, factor):
        loads = "daily_requests peak_requests in_flight peak_redirects viral_redirects".split()
        scaled = {name: getattr(self, name) * factor for name in [*loads, "mean_redirects"]}
        return replace(self, **scaled)
