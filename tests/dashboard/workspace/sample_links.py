"""The invented links and clicks of the docs' pictures."""

import random
import time

HOST = "valleynews.example"
SITE = f"https://{HOST}"
STORIES = {
    "tours": ("Guided tours, every Saturday", ["print"], (520, 150, 1000, 600)),
    "sunrise": ("A sunrise walk along the ridge", ["newsletter"], (0, 60, 620, 470)),
    "app": ("Get the trail guide", ["print", "social"], (700, 250, 1200, 600)),
    "flour": ("Order the first flour", ["newsletter"], (380, 300, 900, 630)),
}
SETTINGS = {
    "app": {
        "rules": [{"if": {"device": ["ios"], "country": ["DE", "AT"]}, "url": f"{SITE}/ios"}],
        "split": [{"url": f"{SITE}/app", "weight": 70}, {"url": f"{SITE}/guide", "weight": 30}],
    },
    "flour": {"password": "stoneground", "max_visits": 5000},
}


def furnish():
    """Runs inside the service, and so imports its models only here."""
    from dashboard.models import Membership
    from shortlinks import links
    from shortlinks.clicks import ledger

    member = Membership.objects.get(user__username="odile")
    chance, today, counts = random.Random(1), int(time.time() // 86400), []
    for size, (code, (_, tags, _)) in enumerate(STORIES.items(), start=1):
        wishes = {"url": f"{SITE}/{code}", "code": code, "domain": "mill.example", "tags": tags}
        [link] = links.LinkBatch(
            member.account, [wishes | SETTINGS.get(code, {})], member.actor
        ).save()
        for _ in range(500 * size):
            kind = (
                link.pk,
                today
                - chance.choices(range(30), [40 - n + 14 * (n % 7 < 2) for n in range(30)])[0],
                chance.random() < 0.1,
                chance.choices(["", HOST, "forum.example", "mail.example"], [5, 8, 2, 3])[0],
                chance.choices(["DE", "GB", "AT", "NL", "US"], [9, 5, 3, 2, 1])[0],
                chance.choices(["ios", "android", "desktop"], [4, 3, 2])[0],
                chance.choices(["safari", "chrome", "firefox"], [4, 5, 1])[0],
                chance.choice(link.split)["url"] if link.split else "",
            )
            counts.append((kind, 1))
    ledger.record(ledger.Batch.of(counts))
