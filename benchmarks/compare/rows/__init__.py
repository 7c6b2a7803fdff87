"""The rows, in the order in which they run. Each takes a `Bench` and gives a `Result`."""

from benchmarks.compare.rows import (
    cached,
    crowds,
    events,
    floods,
    guarded,
    idle,
    large_lists,
    memory,
    mix,
    new_links,
    redirects,
    scale,
    short_links,
    stored_images,
)

ROWS = {
    "idle": ("No requests", idle.idle),
    "cached": ("Cached card, spread over 100,000 URLs", cached.spread),
    "paced": ("The same at 2,300/s", cached.paced),
    "hot": ("Cached card, one hot URL", cached.hot),
    "stored": ("Stored image, spread over 5,000 files", stored_images.spread),
    "stored-paced": ("The same at 1,380/s", stored_images.paced),
    "stored-hot": ("Stored image, one hot file", stored_images.hot),
    "redirect": ("Redirect, spread over 100,000 codes", redirects.spread),
    "redirect-paced": ("The same at 4,000/s", redirects.paced),
    "redirect-hot": ("Redirect, one hot code", redirects.hot),
    "redirect-rules": ("Redirect by three rules", short_links.rules),
    "shorten": ("New short link", redirects.shorten),
    "page": ("New 100 KB page, no image", new_links.page),
    "guarded": ("The same over TLS and through the proxy, from busy sites", guarded.busy_sites),
    "guarded-new": ("The same from sites that are new each time", guarded.new_sites),
    "image": ("New page with a 1200×630 JPEG", new_links.image),
    "mix": ("New pages and pictures of many sizes", mix.mix),
    "slow": ("New link, site answering in 800 ms", new_links.slow),
    "events": ("Messages with a ref, and their feed", events.events),
    "stampede": ("100,000 requests in a minute for one new link", crowds.stampede),
    "floods": ("Silent sites, large pictures and a burst, from three accounts", floods.floods),
    "in-flight": ("370 fetches in flight", memory.in_flight),
    "growth": ("20,000 new cards", memory.growth),
    "lists": ("50,000 takedowns, 20,000 keys and a million listed", large_lists.large_lists),
    "million": ("A million cards against 100,000", scale.million),  # It empties the cache.
    # Last: it drops the links' search index.
    "statistics": ("An account's 30 days over a million links", short_links.account_statistics),
}
