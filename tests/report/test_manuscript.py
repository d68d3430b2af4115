"""Tables on paper: LaTeX as TeX itself sets it, and the Word file."""

import re
import shutil
import subprocess

import docx
import numpy as np
import pandas as pd
import pytest

from analysis.report.printing import latex
from analysis.report.tables import lay_out
from replications.li2023.paper import PUBLISHED

ALLOWED = {"booktabs", "longtable", "tabularx", "array", "graphicx", "amssymb"}
FAULT = r"(?m)^(?:! .*|Overfull .*|.*Float too large.*|Missing character.*)"


@pytest.fixture
def tex_faults(lacking, tmp_path):
    """Set tables on A4 with margins of an inch, with only the packages that each asks for."""
    program = shutil.which("pdflatex") or lacking("pdflatex is not on PATH.")

    def check(tables, size="12pt"):
        by_needs = {}
        for name, text in tables.items():
            needs = re.match(r"% Needs (\\usepackage\{(.*)\})\n", text)
            assert set(needs[2].split(",")) <= ALLOWED
            page = f"\\typeout{{TABLE {name}}}\n{text}\\clearpage"
            by_needs.setdefault(needs[1], []).append(page)
        faults = []
        for packages, pages in by_needs.items():
            document = [
                rf"\documentclass[a4paper,{size}]{{article}}\usepackage[margin=1in]{{geometry}}",
                rf"{packages}\begin{{document}}",
                *pages,
                r"\end{document}",
            ]
            (tmp_path / "all.tex").write_text("\n".join(document), encoding="utf-8")
            line = [program, "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
            subprocess.run(line, cwd=tmp_path, capture_output=True, check=False)
            log = (tmp_path / "all.log").read_text(encoding="latin-1")
            assert log.count("\nTABLE ") == len(pages)
            for part in log.split("\nTABLE "):
                faults += [f"{part.split()[0]}: {fault}" for fault in re.findall(FAULT, part)]
        return faults

    return check


def as_latex(frame):
    return latex(lay_out(frame, list(frame)).plain("50% of a_b"), "a table")


def test_every_built_table_compiles_and_fits(each_report, tex_faults):
    tables = {
        path.name: path.read_text(encoding="utf-8") for path in each_report.glob("tables/*.tex")
    }
    western = {name: text for name, text in tables.items() if "XeLaTeX" not in text}
    for name in tables.keys() - western.keys():
        assert re.search("[\u3400-\u9fff]", tables[name])
    assert len(western) > 5
    assert tex_faults(western) == []


def test_awkward_tables_fit_and_lose_no_value(tex_faults):
    numbers = np.arange(100_000, 102_400).reshape(80, 30)
    wide = pd.DataFrame(numbers).add_prefix("measure_").assign(reader=range(80))
    words = ["W" * 200, "a -- b", r"\input{x} $^&#_~", "[1] * !`", "naïve façade, Åse"]
    frames = {
        "wide": wide[["reader", *wide.columns[:-1]]].astype({"reader": str}),
        "words": pd.DataFrame({"word": words, "note": ["some prose " * 40, *"abcd"], "n": 1}),
        "labels": pd.DataFrame({f"factor {n}": ["WIDE LEVEL", "other"] for n in range(12)}),
    }
    frames["labels"]["mean"] = [1.5, 2]
    tables = {name: as_latex(frame) for name, frame in frames.items()}
    assert tex_faults(tables) == []
    assert tex_faults({"control": tables["wide"].replace("pt}>", "mm}>")})

    assert sorted(re.findall(r"10\d,\d{3}", tables["wide"])) == [f"{n:,}" for n in numbers.ravel()]
    assert not any("XeLaTeX" in text for text in tables.values())
    assert "XeLaTeX" in as_latex(pd.DataFrame({"word": ["слово", "b"], "n": [1, 2]}))


@pytest.mark.xdist_group("paper_report")
def test_the_downloads_of_the_papers_tables_have_the_published_values(paper_report):
    printed = pd.read_csv((PUBLISHED / "descriptives.csv"), dtype=str)
    saved = pd.read_csv(paper_report / "tables" / "descriptives.csv", dtype=str)
    both = printed.merge(saved, on=["task", "group", "measure"], suffixes=("", "_ours"))
    assert len(both) == 12
    assert both["mean"].equals(both["mean_published"])

    tex = (paper_report / "tables" / "descriptives.tex").read_text(encoding="utf-8")
    table = next(
        table
        for table in docx.Document(paper_report / "results.docx").tables
        if table.rows[0].cells[-1].text == "SD (ms)"
    )
    word = [cell.text for row in table.rows for cell in row.cells]
    for mean in printed["mean"]:
        assert f"~{mean} &" in tex
        assert any(text.endswith(f"\N{NBSP}{mean}") for text in word)


@pytest.mark.xdist_group("small_report")
def test_the_word_file_has_the_results_text_and_every_table(small_report):
    document = docx.Document(small_report / "results.docx")
    paragraphs = [paragraph.text for paragraph in document.paragraphs]
    results = (small_report / "results.txt").read_text(encoding="utf-8").splitlines()
    assert any(results)
    assert set(filter(None, results)) <= set(paragraphs)
    further = paragraphs.count("Further columns of the same table.")
    assert len(document.tables) - further == len(list(small_report.glob("tables/*.tex")))
