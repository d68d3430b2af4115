"""Provide a font with Chinese characters, so that reports do not depend on installed fonts."""

from io import BytesIO
from pathlib import Path

import regex
from fontTools import subset
from fontTools.ttLib import TTFont
from noto_cjk_sans_otc import FONT_PATH

from analysis.cache import cached

CJK_FILE = str(FONT_PATH)
CJK_FAMILY = "Noto Sans CJK SC"
CJK_CHARACTER = r"[\u1100-\u11ff⋯\u2e80-\U0003ffff]"
CJK_FACE = 2  # The index of CJK_FAMILY among the fonts in CJK_FILE.


def write_web_font(folder: Path) -> None:
    """Write `cjk.woff`, holding only the characters that the folder's pages use."""
    text = "".join(page.read_text(encoding="utf-8") for page in folder.glob("*.html"))
    if font := web_font(text):
        (folder / "cjk.woff").write_bytes(font)


def web_font(text: str) -> bytes:
    """Return a WOFF font with the text's CJK characters, or empty bytes if there are none."""
    characters = "".join(sorted(set(regex.findall(CJK_CHARACTER, text))))
    return cached(_subset, characters=characters) if characters else b""


def _subset(characters: str) -> bytes:
    font = TTFont(CJK_FILE, fontNumber=CJK_FACE, recalcTimestamp=False)
    subsetter = subset.Subsetter(subset.Options(layout_features=[], hinting=False))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.flavor = "woff"
    result = BytesIO()
    font.save(result)
    return result.getvalue()
