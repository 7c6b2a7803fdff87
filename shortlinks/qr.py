import io

import segno

from shortlinks.models import ShortLink


def svg(link: ShortLink) -> bytes:
    """On white, because scanners need the contrast whatever the page behind it."""
    file = io.BytesIO()
    code = segno.make_qr(link.short_url, error="m")
    code.save(file, kind="svg", scale=8, light="white", omitsize=True, xmldecl=False)
    return file.getvalue()
