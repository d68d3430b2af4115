"""Files as people save them."""

from io import BytesIO, StringIO

import pandas as pd
import pytest

from analysis.core.errors import GazeError
from analysis.reading import files as folders
from analysis.report.writing import write_table

CLEAN = """RECORDING_SESSION_LABEL,TRIAL_INDEX,IA_ID,IA_LABEL,\
IA_FIRST_FIXATION_DURATION,IA_DWELL_TIME,IA_SKIP
p1,1,1,今天,200.5,350,0
p1,1,2,我,.,0,1
p1,1,3,想,180,180,0
p1,1,4,早上,210,260,0
p1,1,5,喝茶。,190,190,0
"""
TABS = CLEAN.replace(",", "\t")


def saved(method, **options):
    getattr(pd.read_csv(StringIO(CLEAN), na_values="."), method)(
        file := BytesIO(), index=False, **options
    )
    return file.getvalue()


VARIANTS = {
    "tabs in UTF-16": TABS.encode("utf-16"),
    "GBK": CLEAN.encode("gbk"),
    "Big5": CLEAN.encode("big5"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("200.5", "200,50"),
    "title and empty rows": "My study\n\n" + CLEAN.replace("\np1,1,2", "\n\n  \n,,,,,,\np1,1,2"),
    "lower case": CLEAN.lower(),
    "all quoted": saved("to_csv", sep="\t", quoting=1),
    "UNDEFINEDnull": CLEAN.replace(",.,", ",UNDEFINEDnull,"),
    "rows reversed": "\n".join([CLEAN.splitlines()[0], *CLEAN.splitlines()[:0:-1]]),
    "Excel under a title": saved("to_excel", startrow=2),
    "Parquet": saved("to_parquet"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_files_result(read, name):
    assert read(VARIANTS[name]).table.to_csv() == read(CLEAN).table.to_csv()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "\t180\t180",
            "\t12o\t180",
            r"data.csv, row 5, column IA_FIRST_FIXATION_DURATION: '12o': it is not a number",
        ),
        ("\t350", "\t-350", "row 3, column IA_DWELL_TIME: '-350': it cannot be negative"),
        ("\t350", "\t1,350", "may mark thousands"),
        ("\t350\t0", "\t350", "row 3, has 6 cells"),
        (
            "\t1\t2\t",
            "\t1\t1\t",
            "occurs twice in .*data.csv: participant p1, trial 1, position 1",
        ),
        ("IA_LABEL", "WORT", "no column for word"),
        ("p1\t1\t3", "\t1\t3", "row 5, column RECORDING_SESSION_LABEL"),
    ],
)
def test_a_fault_is_named(read, old, new, message):
    with pytest.raises(GazeError, match=message):
        read(TABS.replace("\n", "\n \n", 1).replace(old, new))


def test_words_stay_as_they_are_there_and_back(read, tmp_path):
    words = ['"Hello', 'world"', "null", "NA", "true", ".", "=1+1", "<b>", "007", '"yes"']
    rows = [f"p\t1\t{number}\t{word}\t200" for number, word in enumerate(words)]
    readings = read("\n".join(["participant\ttrial\tposition\tword\ttfd", *rows])).table
    assert readings["word"].tolist() == words
    write_table(readings, tmp_path / "out.csv")
    assert read(tmp_path / "out.csv").table["word"].tolist() == words


def test_rows_joined_by_a_quotation_mark_are_refused(read):
    with pytest.raises(GazeError, match="joined several rows"):
        read(CLEAN.replace("今天", '"今天').replace("想", '想"'))


def test_a_row_of_totals_is_no_word(read):
    with pytest.raises(GazeError, match="row of totals"):
        read("text,position,word,tfd\nt,1,a,100\nt,2,b,200\nTotal,3,,300")


def test_a_late_missing_value_leaves_the_column_numeric(read):
    rows = [f"p,1,{number},w,{'.' if number == 1001 else 200}" for number in range(1002)]
    tfd = read("\n".join(["participant,trial,position,word,tfd", *rows])).table["tfd"]
    assert (tfd.sum(), tfd.isna().sum()) == (200_200, 1)


def test_a_first_fixation_that_is_not_progressive_gives_no_gaze(read):
    header = "participant,trial,IA_ID,IA_LABEL,IA_FIRST_FIX_PROGRESSIVE,IA_FIRST_RUN_DWELL_TIME\n"
    assert read(header + "p,1,1,a,0,200\np,1,2,b,1,300").table["gaze"].fillna(0).tolist() == [
        0,
        300,
    ]


def test_single_fixation_is_not_taken_for_the_second(read):
    table = "subject,trial,position,word,FFD,SFD\n" + "".join(
        f"p,1,{n},w,20{n},20{n}\n" for n in range(4)
    )
    with pytest.raises(GazeError, match="single fixation"):
        read(table)
    assert "sfd" not in read(table, columns={"single_fixation": "SFD"}).table


def test_too_much_input_and_a_file_given_twice_are_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(folders.LARGEST_INPUT + 1)
    with pytest.raises(GazeError, match="the limit is 2 GB"):
        folders.table_files([tmp_path])
    with pytest.raises(GazeError, match="given twice"):
        folders.table_files([tmp_path, tmp_path / "big.csv"])
