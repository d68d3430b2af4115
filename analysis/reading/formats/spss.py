"""Read SPSS's .sav files. The values that a column declares as missing become empty."""

from pathlib import Path

from analysis.core.errors import GazeError
from analysis.reading.formats import Request, Sheet, refuse_large

SUFFIXES = (".sav", ".zsav")
SIGNATURES = (b"$FL2", b"$FL3")


def read(path: Path, request: Request) -> list[Sheet]:
    """Return the file's table as a list of one sheet. It has the values, and not their labels."""
    import pyreadstat

    refuse_large(path, "SPSS files")
    try:
        frame, _ = pyreadstat.read_sav(path, encoding=request.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise GazeError(
            f"{path} is not an SPSS file that can be read ({error}). Save it again, or save it as "
            "CSV."
        ) from error
    return [Sheet.of(path, frame)]
