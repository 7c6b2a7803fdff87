"""How long a recording runs or a recipe takes. ISO 8601 libraries refuse much that sites write."""

import re
import unicodedata

from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.facts.things import Thing
from fetcher.extraction.page import MAX_SECONDS

MINUTE, HOUR, DAY = 60, 3600, 86400

_UNIT_NAMES = {
    7 * DAY: "w week weeks woche wochen",
    DAY: "d day days tag tage j jour jours día días dia dias giorno giorni dag dagen dagar 日 天",
    HOUR: "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore u uur uren t "
    "tim time timer timme timmar tunti tuntia godz godzina godziny godzin hod saat ч час часа "
    "часов ώρα ώρες 時間 小时 小時 시간",
    MINUTE: "m mn min mins minute minutes minuten minuut minuto minutos minuti minut minuta minuty "
    "minuter minutt minutter minuutti minuuttia dakika dk perc menit phút мин минут минута минуты "
    "λεπτό λεπτά דקות دقيقة دقائق 分 分钟 分鐘 분",
    1: "s sec secs second seconds sek sekunde sekunden seconde secondes segundos secondi сек 秒 초",
}
_UNITS = {name: seconds for seconds, names in _UNIT_NAMES.items() for name in names.split()}
_NUMBER = r"[0-9]{1,8}(?:[.,][0-9]{1,9})?"
# Years and months have no fixed length, so they must be zero.
_ISO = re.compile(r"p(?:0+y)?(?:0+m)?((?:[0-9.,]+[wd])*)(?:t(.*))?")
_CLOCK = re.compile(r"(?:([0-9]{1,3}):)?([0-9]{1,3}):([0-5][0-9])")
_RANGE_START = re.compile(rf"{_NUMBER} ?(?:[-–—]|to|bis|à) ?(?=[0-9])")
_FRACTION = re.compile(r"(?:([0-9]{1,3}) ?)??([1-9])[/⁄]([1-9])")
_PART = re.compile(rf"({_NUMBER})[ -]?([^\W\d]*)")
_LONGEST_TEXT = 80
_TAGS = (
    "video:duration",
    "og:video:duration",
    "music:duration",
    "og:audio:duration",
    "og:duration",
)


def duration(subject: Subject) -> tuple[int, str] | None:
    if subject.type not in ("recipe", "video", "audio"):
        return None
    read = _total_time if subject.type == "recipe" else _running_time
    for thing in subject.things:
        if seconds := read(thing):
            return seconds, thing.source
    for tag in _TAGS if subject.type != "recipe" else ():
        if seconds := read_duration("".join(subject.page.metas(tag)[:1])):
            return seconds, tag
    return None


def read_duration(text: str, bare_unit: int = 1) -> int | None:
    """The seconds in "PT1H30M", "1 hr 30 mins" or "1:30:00". Of a range, its upper end.

    `bare_unit` is the seconds that a lone number, or the end of "1:30", counts in.
    """
    text = " ".join(text.lower().split())
    if len(text) > _LONGEST_TEXT or text.startswith("-") or "t-" in text:
        return None
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, rest = (int(part or 0) for part in clock.groups())
        seconds = float(hours * HOUR + minutes * MINUTE + rest) * (1 if clock[1] else bare_unit)
    elif iso := _ISO.fullmatch(text):
        seconds = _sum_of_parts(f"{iso[1]} {iso[2] or ''}", bare_unit)
    else:
        seconds = 0 if re.match(r"p[0-9]", text) else _sum_of_parts(text, bare_unit)
    return round(seconds) if 1 <= seconds <= MAX_SECONDS else None


def _sum_of_parts(text: str, bare_unit: int) -> float:
    """Zero unless each number has a known unit, smaller than the one before it."""
    if not text.isascii():  # Spell out ½, apart from a whole number before it.
        text = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾⅓⅔])", " ", text))
    parts = _PART.findall(_RANGE_START.sub("", _FRACTION.sub(_decimal, text)))
    total, previous = 0.0, 0
    for number, name in parts:
        # As in "1h30", a last number without a unit is in the next smaller one.
        unit = (
            _UNITS.get(name, 0) if name else {0: bare_unit, HOUR: MINUTE, MINUTE: 1}.get(previous)
        )
        if not unit or 0 < previous <= unit:
            return 0
        total, previous = total + float(number.replace(",", ".")) * unit, unit
    return total


def _decimal(fraction: re.Match[str]) -> str:
    return f"{int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3]):.6f}"


def _total_time(recipe: Thing) -> int | None:
    def time(key: str) -> int:
        ranges = (part.text("maxValue") for part in recipe.parts(key))
        return read_duration(recipe.text(key) or next(ranges, ""), MINUTE) or 0

    return time("totalTime") or min(time("prepTime") + time("cookTime"), MAX_SECONDS)


def _running_time(recording: Thing) -> int | None:
    files = recording.parts("associatedMedia", "audio", "encoding")
    texts = (each.text("duration", "timeRequired") for each in (recording, *files))
    return next(filter(None, map(read_duration, texts)), None)
