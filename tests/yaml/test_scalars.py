import pytest

from krm_setters.yaml.scalars import is_ambiguous, plain_data


@pytest.mark.parametrize(
    ("text", "meaning"),
    [("y", True), ("Off", False), ("~", None), ("0755", 493), ("0o7", 7), ("1_000", 1000), ("1e3", 1000.0)],
)
def test_plain_text_is_read_as_kubernetes_reads_it(text, meaning):
    assert (plain_data(text), type(plain_data(text))) == (meaning, type(meaning))


@pytest.mark.parametrize("text", ["12:30", "2031-03-09", ".inf", "=", "<<", "nULL"])
def test_strings_that_some_other_reader_would_retype(text):
    assert (plain_data(text), is_ambiguous(text)) == (text, True)


@pytest.mark.parametrize("text", ["1.2.3", "10Gi", "yesterday", "-v", "0xZZ"])
def test_ordinary_strings(text):
    assert not is_ambiguous(text)
