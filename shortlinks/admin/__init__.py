from shortlinks.admin.links import ShortLinkAdmin

__all__ = ["ShortLinkAdmin"]
