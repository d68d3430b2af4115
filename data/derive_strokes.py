"""Write analysis/text/unihan/strokes.txt from Unihan, which Debian has in the package unicode-data.

Usage: python data/derive_strokes.py Unihan_IRGSources.txt.bz2
"""

import bz2
import re
import sys
from collections import defaultdict
from pathlib import Path

characters: dict[int, str] = defaultdict(str)
unihan = bz2.decompress(Path(sys.argv[1]).read_bytes()).decode()
for code, strokes in re.findall(r"^U\+(\w+)\tkTotalStrokes\t(\d+)", unihan, re.MULTILINE):
    characters[int(strokes)] += chr(int(code, 16))
lines = [f"{strokes}\t{characters[strokes]}\n" for strokes in sorted(characters)]
Path("analysis/text/unihan/strokes.txt").write_text("".join(lines), encoding="utf-8")
