"""Checks the settings and every connection, and says what to fix. It contacts no outside host."""

from django.conf import settings

from linkcard.doctor import configuration, fetching, stores
from linkcard.doctor.runner import Check


def checks_for(role: str) -> dict[str, Check]:
    """The checks for one kind of process: trusted, fetch or headless."""
    if role != "trusted":
        browser = {"browser": fetching.browser} if role == "headless" else {}
        return {
            "secrets": configuration.no_secrets,
            "broker": stores.broker_answers,
            "proxy": fetching.proxy,
            "decoders": fetching.decoders,
            **browser,
        }
    checks = {
        "secret key": configuration.secret_key,
        "public URL": configuration.public_url,
        "database": stores.database,
        "storage": stores.storage,
    }
    if settings.LINKCARD_EMBEDDED:
        checks["decoders"] = fetching.decoders
        if settings.LINKCARD_HEADLESS:
            checks["browser"] = fetching.browser
    else:
        checks |= {"cache": stores.cache, "broker": stores.broker, "workers": stores.workers}
    if settings.LINKCARD_EGRESS_PROXY:
        checks["proxy"] = fetching.proxy
    return checks
