import pytest

from eroc import ErocError
from eroc.study.loading import load_study

OUTCOME = 'title = "T"\n[outcome]\nlabel = "death"\nevent = "died"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"needs a \[predictors\] table"),
        ("[predictors\n", "cannot be used"),
        ('[predictors]\nx = {kind = "number"}', "x needs range"),
        ('[predictors]\nx = {kind = "numeric", range = [0, 1]}', "kind is category"),
        ('[predictors]\nx = {kind = "number", range = [0, 1], directon = "raises"}', "unknown key 'directon'"),
        ('[predictors]\nx = {kind = "ordered", levels = [1, 2]}', "must be text"),
        ('[predictors]\nx = {kind = "category", levels = ["a", "A"]}', "read alike"),
        ('[predictors]\nx = {kind = "category", levels = ["a", "b"], direction = "raises"}', "only ordered"),
        ('[predictors]\ndied = {kind = "number", range = [0, 1]}', "different names"),
        ('[predictors]\nx = {kind = "count", range = [0, 1], at_most = "y"}', "at_most"),
        ('time = "t"\n[predictors]\nx = {kind = "number", range = [0, 1]}', "both time and horizon"),
    ],
)
def test_a_faulty_study_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(OUTCOME + text)
    with pytest.raises(ErocError, match=message):
        load_study(tmp_path / "study.toml")


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("colon", "recurrence within a year"),
        ("metabric", "death within 5 years"),
        ("rotterdam", "recurrence or death within 3 years"),
    ],
)
def test_public_studies_load(real_data, name, phrase):
    assert load_study(real_data / f"{name}.study.toml").outcome.phrase == phrase
