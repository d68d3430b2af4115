"""The committed reports, used as a reviewer would."""

import re

import pandas as pd
import pytest

from analysis.paths import bundled

LEDGER = bundled("reports", "mcfix", "09_ledger.html").as_uri()
PHONE = {"width": 390, "height": 800}


def texts(table, column):
    return table.locator(f"tbody tr:visible td:nth-of-type({column})").all_text_contents()


def test_every_page_works_on_a_phone_and_on_a_laptop(page_faults):
    assert page_faults(bundled("reports")) == []


def test_the_list_of_studies_has_the_paper_first_and_the_simulation_last():
    index = bundled("reports", "index.html").read_text(encoding="utf-8")
    first, *_, last = re.findall("<code>(.*?)</code>", index)
    assert (first, last) == ("mcfix", "example")


def test_the_ledger_is_filtered_and_sorted(browser):
    ledger = pd.read_csv(bundled("reports", "mcfix", "tables", "ledger.csv"))
    differing = ledger.query("item == 'Figure 4' and verdict == 'differs'")
    with browser() as chromium:
        page = chromium.new_page()
        page.goto(LEDGER)
        table = page.locator("#table-ledger")
        table.get_by_text("Show the table").click()
        table.get_by_role("combobox", name="Verdict").select_option("differs")
        table.get_by_role("combobox", name="Item").select_option("Figure 4")
        assert texts(table, 2) == list(differing["cell"])

        table.get_by_role("searchbox").fill("CANTONESE")
        cantonese = differing[differing["cell"].str.contains("Cantonese")]
        assert 1 < len(cantonese) < len(differing)
        assert table.locator("output").text_content() == f"{len(cantonese)} of {len(ledger)} rows"

        rising = sorted(cantonese["published"], key=float)
        for expected in (rising, rising[::-1], list(cantonese["published"])):
            table.get_by_role("button", name="Published").click()
            assert texts(table, 3) == expected


def test_without_javascript_every_claim_and_its_verdict_is_in_view_on_a_phone(browser):
    claims = pd.read_csv(bundled("reports", "mcfix", "tables", "claims.csv"))
    with browser() as chromium:
        page = chromium.new_page(java_script_enabled=False, viewport=PHONE)
        page.goto(LEDGER)
        verdicts = page.locator("#table-claims td[data-heading='By a stricter test']:visible")
        assert verdicts.all_text_contents() == list(claims["robustness"])
        box = verdicts.first.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]


@pytest.mark.parametrize("index", ["index.html", "mcfix/index.html"])
def test_the_verdicts_on_the_paper_fit_on_the_first_screen(browser, index):
    with browser() as chromium:
        page = chromium.new_page(viewport={"width": 1280, "height": 800})
        page.goto(bundled("reports", index).as_uri())
        last = page.locator("p", has_text="What we did not run").bounding_box()
        assert last["y"] + last["height"] <= 800
