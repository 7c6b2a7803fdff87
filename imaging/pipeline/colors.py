"""Convert any pixel format and colour space to 8-bit sRGB, keeping transparency."""

import io

from PIL import Image, ImageCms

_SRGB = ImageCms.createProfile("sRGB")


def to_eight_bits(picture: Image.Image) -> Image.Image:
    """Convert to an 8-bit mode that can be resampled, keeping the image's colour space."""
    if picture.mode.startswith("I"):  # `convert` would clip 16-bit grey to white.
        return picture.point(lambda value: value / 257).convert("L")
    if picture.mode == "RGBA" and picture.getchannel("A").getextrema() == (255, 255):
        return picture.convert("RGB")  # As many PNGs are. Resampling with alpha is much slower.
    if picture.has_transparency_data:
        return _in_mode(picture, "LA" if picture.mode in ("1", "L", "LA") else "RGBA")
    if picture.mode in ("L", "CMYK"):
        return picture
    return _in_mode(picture, "L" if picture.mode == "1" else "RGB")


def to_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the ICC profile. The result is RGB, or RGBA if some pixel is not opaque."""
    alpha = picture.getchannel("A") if picture.mode.endswith("A") else None
    opaque = _in_mode(picture, picture.mode.removesuffix("A"))
    result = _in_mode(_apply(profile, opaque) if profile else opaque, "RGB")
    if alpha and alpha.getextrema() != (255, 255):
        result.putalpha(alpha)
    return result


def on_white(picture: Image.Image) -> Image.Image:
    if picture.mode == "RGB":
        return picture
    background = Image.new("RGB", picture.size, "white")
    background.paste(picture, mask=picture)
    return background


def _apply(profile: bytes, picture: Image.Image) -> Image.Image:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return picture
        return ImageCms.profileToProfile(picture, source, _SRGB, outputMode="RGB") or picture
    except (OSError, ValueError, ImageCms.PyCMSError):  # As browsers do, ignore a broken profile.
        return picture


def _in_mode(picture: Image.Image, mode: str) -> Image.Image:
    return picture if picture.mode == mode else picture.convert(mode)  # `convert` always copies.
