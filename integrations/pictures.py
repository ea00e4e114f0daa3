"""Scales a picture down to what a model can use."""

from io import BytesIO
from pathlib import PurePath

_MAX_SIDE = 1568  # vendors scale a larger one down to about this
_MAX_PIXELS = 50_000_000
_FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".gif": "GIF",
    ".webp": "WEBP",
    ".bmp": "BMP",
}


def is_picture(name: str) -> bool:
    return PurePath(name).suffix.lower() in _FORMATS


def scaled(content: bytes) -> bytes | None:
    """As an upright JPEG, without where it was taken. None if it is damaged or far too large."""
    from PIL import Image, ImageOps

    try:
        with Image.open(BytesIO(content), formats=list(_FORMATS.values())) as opened:
            opened.draft("RGB", (_MAX_SIDE, _MAX_SIDE))
            if opened.width * opened.height > _MAX_PIXELS:
                return None
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    picture.thumbnail((_MAX_SIDE, _MAX_SIDE))
    background, written = Image.new("RGB", picture.size, "white"), BytesIO()
    background.paste(picture, mask=picture)
    background.save(written, "JPEG", quality=85)
    return written.getvalue()
