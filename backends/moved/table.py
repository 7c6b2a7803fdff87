"""Released names, and where they live today. A released name is never taken out of this table.

"module" maps to a module. "module:name" maps to a class or function that was renamed, or that left
its module.
"""

MOVED: dict[str, str] = {
    "backends.asgi": "backends.web.fast_path",
    "backends.asgi:Lane": "backends.web.fast_path:FastPath",
    "backends.background": "backends.process.background",
    "backends.bulk": "backends.db.bulk_insert",
    "backends.commands": "backends.process.command_base",
    "backends.database": "backends.db.database",
    "backends.embedded": "backends.process.embedded",
    "backends.holding": "backends.web.long_poll",
    "backends.holding:Hold": "backends.web.long_poll:LongPoll",
    "backends.hot": "backends.cache.per_process",
    "backends.leases": "backends.db.leases",
    "backends.lookups": "backends.db.lookups",
    "backends.rows": "backends.db.single_row",
    "backends.schema": "backends.db.migrate",
    "backends.tasks": "backends.process.task_base",
    "backends.threads": "backends.db.threads",
    "backends.tracing": "backends.process.tracing",
    "backends.tuning": "backends.process.tuning",
    "moderation.api.codecs": "backends.web.json_codecs",
    "moderation.api.methods": "backends.web.methods",
    "moderation.api.middleware": "backends.web.middleware",
    "moderation.api.problems": "backends.web.problems",
    "previews.playground.policy": "backends.web.csp",
    "settings.bridge": "backends.web.wsgi_bridge",
    "shortlinks.redirect.batching": "backends.batched_reads",
}
