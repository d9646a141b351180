import pytest

from ripplerank_ingest.files.recognising import cells


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("250000", 250_000),
        ("250,000", 250_000),
        ("1.250.000", 1_250_000),
        ("250\xa0000", 250_000),
        ("12.0", 12),
        ("12,0", 12),
        ("2.5E+05", 250_000),
        ("４０４", 404),
    ],
)
def test_a_whole_number_is_read_however_a_spreadsheet_wrote_it(text, expected):
    assert cells.whole_number(text) == expected


@pytest.mark.parametrize("text", ["", "0", "-3", "12.5", "1,23,4", "NaN", "inf", "1e300", "about 5"])
def test_anything_else_is_no_whole_number(text):
    with pytest.raises(ValueError, match="not a whole number"):
        cells.whole_number(text)


@pytest.mark.parametrize(
    ("text", "expected"), [("4,5", 4.5), ("4.500", 4.5), ("8.8E+01", 88), ("７２．５", 72.5), ("", 0)]
)
def test_a_mark_in_a_rating_is_a_decimal_point(text, expected):
    assert cells.rating(text) == expected


@pytest.mark.parametrize("text", ["101", "-1", "NaN", "#DIV/0!"])
def test_a_rating_outside_the_scale_is_an_error(text):
    with pytest.raises(ValueError, match="from 0 to 100"):
        cells.rating(text)


def test_flags_are_read_in_any_case_as_numbers_and_as_spreadsheets_translate_them():
    assert all(map(cells.flag, ["TRUE", "true.", "1", "1.0", "1E+00", "VRAI", "WAHR", "Yes"]))
    assert not any(cells.flag(text, default=True) for text in ["False", "0", "0,0", "FAUX", "no"])
    assert cells.flag("n/a", default=True)
    for text in ("maybe", "2", "-1"):
        with pytest.raises(ValueError, match="neither true nor false"):
            cells.flag(text)


@pytest.mark.parametrize(
    "text", ["a.example/x", "www.a.example", "localhost:8000/x", "10.0.0.1/x", "пример.рф"]
)
def test_an_address_may_lack_its_scheme(text):
    assert cells.address(text) == "https://" + text


@pytest.mark.parametrize(
    "text", ["Total", "12.5", "/about", "about.html", "../a.b", "me@a.example", "a b.example"]
)
def test_words_numbers_and_relative_links_are_not_taken_for_hosts(text):
    with pytest.raises(ValueError, match="not a web address"):
        cells.address(text)
