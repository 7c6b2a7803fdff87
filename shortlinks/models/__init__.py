from shortlinks.models.clicks import MAX_VARIANT, ClickBatch, Leader, Summary, Tally, Total
from shortlinks.models.issuing import CodeSequence, Receipt, ReservedHost
from shortlinks.models.links import (
    SETTINGS,
    TAG_SEPARATOR,
    ShortLink,
    ShortLinkQuerySet,
    State,
    TargetStart,
    joined_tags,
    split_tags,
)
from shortlinks.models.targets import LinkTarget

__all__ = [
    "MAX_VARIANT",
    "SETTINGS",
    "TAG_SEPARATOR",
    "ClickBatch",
    "CodeSequence",
    "Leader",
    "LinkTarget",
    "Receipt",
    "ReservedHost",
    "ShortLink",
    "ShortLinkQuerySet",
    "State",
    "Summary",
    "Tally",
    "TargetStart",
    "Total",
    "joined_tags",
    "split_tags",
]
