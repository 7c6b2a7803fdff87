"""Released names, and where they live today. A released name is never taken out of this table.

"module" maps to a module. "module:name" maps to a class or function that was renamed, or that left
its module.
"""

MOVED: dict[str, str] = {
    "shortlinks.redirect.batching": "backends.batched_reads",
}
