"""A site's names, for recognising them in a title or a byline."""

import re
from collections.abc import Iterable

from fetcher.extraction.text import letters

_HOST_NOISE = frozenset({"www", "com", "org", "net", "blog", "news", "wordpress", "blogspot"})
_PARTS = re.compile(r"\s(?:[-–—·•»«]|::)\s|\s?[|｜]\s?")
_TAGLINE = re.compile(r" [-–—|·•] |: ")


class SiteNames:
    def __init__(self, host: str, stated: Iterable[str], title: str) -> None:
        host = host.removeprefix("www.")
        names = [host, *(label for label in host.split(".")[:-1] if label not in _HOST_NOISE)]
        self._host_names = names[:]
        for name in set(stated):
            names.append(name[:200])
            if name != title:  # Some pages give their whole title as the site's name.
                names.append(_TAGLINE.split(name[:200])[0])
        self._keys = {key for name in set(names) if len(key := _key(name)) > 1}

    def include(self, text: str) -> bool:
        """Whether the text is a name of the site, ignoring case and punctuation."""
        return _key(text) in self._keys

    def spelled_in(self, title: str) -> str | None:
        """The host's name as the title's first or last part writes it: "… | Mill Lane Bakery"."""
        parts = _PARTS.split(title[:600])
        if len(parts) < 2:
            return None
        keys = set(map(_key, self._host_names))
        words = parts[-1].split()[-6:]
        endings = (" ".join(words[start:]) for start in range(len(words)))
        names = (parts[-1], parts[0], *(each for each in endings if each[0].isupper()))
        return next((name for name in names if _key(name) in keys), None)

    def abbreviate(self, text: str) -> bool:
        """Whether a name of the site is the initials of three or more words."""
        initials = "".join(word[0] for word in text.split() if word[0].isupper())
        return len(initials) >= 3 and initials.lower() in self._keys

    def resemble(self, text: str) -> bool:
        """Whether the text is largely a name of the site, or a large part of one."""
        key = _key(text)
        return key in self._keys or any(
            (name in key and len(name) >= max(3, len(key) / 3))
            or (key in name and len(key) >= max(3, len(name) / 3))
            for name in self._keys
        )


def _key(text: str) -> str:
    return letters(text).replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
