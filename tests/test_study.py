import json
import tomllib

import pytest

from eroc.errors import ErocError
from eroc.study.building import build
from eroc.study.definition import Caution, Note
from eroc.study.loading import load_study, parse_study

OUTCOME = 'title = "T"\n[outcome]\nlabel = "death"\nevent = "died"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"needs a \[predictors\] table"),
        ("[predictors\n", "cannot be used"),
        ('[predictors]\nx = {kind = "number"}', "x needs range"),
        ('[predictors]\nx = {kind = "numeric", range = [0, 1]}', "kind is category"),
        ('[predictors]\nx = {kind = "number", range = [0, 1], directon = "raises"}', "unknown key 'directon'"),
        ('[predictors]\nx = {kind = "ordered", levels = [1, nan]}', "must be text, not nan"),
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


def study_of(text):
    return parse_study(tomllib.loads(text))


def errors_of(text):
    with pytest.raises(ErocError) as caught:
        study_of(text)
    return str(caught.value).split("\n  ")


def test_every_error_is_reported_at_once():
    assert errors_of("""
        subgroups = ["agee", "weight"]
        cautions = [{when = {grade = ["c"]}, message = "Odd."}, {when = {grade = ["a"]}}]
        [outcome]
        label = "death"
        event = "died"
        horizon = "365"
        [predictors]
        age = {kind = "number", range = [100, 18], directon = "raises", lable = "Age"}
        weight = {range = [0, "200"], colour = "red"}
        grade = {kind = "ordered", levels = ["a", "b"], direction = "up", labels = {z = "Z"}}
    """) == [
        "it has 13 errors:",
        "study.cautions[2] needs the key 'message'",
        "study.outcome.horizon must be a whole number, not '365'",
        "study needs the key 'title'",
        "study.predictors.age has the unknown key 'directon'; did you mean 'direction'?",
        "study.predictors.age has the unknown key 'lable'; did you mean 'label'?",
        "study.predictors.weight.range must be a number, not '200'",
        "study.predictors.weight has the unknown key 'colour'",
        "study.predictors.weight needs the key 'kind'",
        "age needs range = [lowest, highest]",
        "grade: direction is raises or lowers",
        "grade has no level 'z'",
        "subgroups: 'agee' is not a predictor; did you mean 'age'?",
        "a caution names a level that grade lacks: 'c'",
    ]


SOUND = """
title = "T"
subgroups = ["grade"]
cautions = [{when = {grade = ["low"]}, message = "Odd."}]
examples = [{name = "A", patient = {grade = "low", nodes = 1, total = 9}}]
[outcome]
label = "death"
event = "died"
time = "days"
horizon = 365
competing = "other"
[predictors]
grade = {kind = "ordered", levels = ["low", "high"], aliases = {low = ["l"]}}
nodes = {kind = "count", range = [0, 50], at_most = "total"}
total = {kind = "count", range = [1, 99]}
"""


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("levels =", "levles =", "did you mean 'levels'?"),
        ('kind = "ordered"', 'Kind = "ordered"', "did you mean 'kind'?"),
        ('kind = "ordered"', 'kind = "ordinal"', "kind is category"),
        ('kind = "ordered"', 'kind = "count"', "a count has a range, not levels"),
        ('["low", "high"]', '"low, high"', "levels must be a list"),
        ('levels = ["low", "high"], ', "", "needs 2 to 64 levels"),
        ("[1, 99]", "[]", "total needs range"),
        ("[1, 99]", "99", "range must be a list"),
        ('{kind = "count", range = [1, 99]}', '"count"', "total must be a table"),
        ('time = "days"', "", "both time and horizon"),
        ("horizon =", "horizen =", "did you mean 'horizon'?"),
        ("[outcome]", "[outcomes]", "did you mean 'outcome'?"),
        ("[predictors]", "[predictor]", "did you mean 'predictors'?"),
        ("nodes = 1", "node = 1", "'node' is not a predictor; did you mean 'nodes'?"),
        ("nodes = 1, ", "", "must give every predictor, and lacks nodes"),
        ("[1, 99]", '[1, 99], note = {kind = "caution"}', "did you mean 'notes'?"),
        ('title = "T"', "title = 1", "title must be text"),
    ],
)
def test_one_slip_is_one_error(right, wrong, message):
    [error] = errors_of(SOUND.replace(right, wrong))
    assert message in error


def test_numbers_and_booleans_are_levels():
    study = study_of(f"""
        cautions = [{{when = {{grade = [1], smoker = [true]}}, message = "Odd."}}]
        examples = [{{name = "A", patient = {{grade = 2, smoker = false, dose = 0.5, age = 60}}}}]
        {OUTCOME}
        [predictors]
        smoker = {{kind = "category", levels = [false, true], aliases = {{true = [1]}}}}
        dose = {{kind = "ordered", levels = [0.5, 1.5], labels = {{0.5 = "Half"}}}}
        age = {{kind = "number", range = [18, 100], unknown = [999]}}
        [predictors.grade]
        kind = "ordered"
        levels = [1, 2, 3]
        sublevels = {{3 = [31, 32]}}
        notes = [{{kind = "outside", values = [4], message = "no"}}]
    """)
    assert study["grade"].codes == {"1": 0, "2": 1, "3": 2, "31": 2, "32": 2}
    assert study["grade"].notes[0].values == ["4"]
    assert study["smoker"].levels == ["false", "true"]
    assert study["smoker"].aliases == {"true": ["1"]}
    assert study["dose"].show("0.5") == "Half"
    assert study["age"].unknown == ["999"]
    assert study.cautions[0].when == {"grade": ["1"], "smoker": ["true"]}
    assert study.examples[0].patient == {"grade": "2", "smoker": "false", "dose": "0.5", "age": 60}


DOTTED = """
title = "T"
cautions = [{when = {<ph.ecog> = [2]}, message = "Odd."}]
examples = [{name = "A", patient = {<node.count> = 3, <ph.ecog> = 1}}]
[outcome]
label = "death"
event = "is.dead"
headers = {<is.dead> = ["status"]}
aliases = {<is.dead> = {yes = [2], no = [1]}}
[predictors]
<node.count> = {kind = "count", range = [0, 50]}
[predictors.<ph.ecog>]
kind = "ordered"
levels = [0, 1, 2]
[predictors.<ph.ecog>.labels]
0 = "Active"
"""


@pytest.mark.parametrize("quote", ["", '"'])
def test_names_may_have_dots_and_survive_storage(quote):
    written = study_of(DOTTED.replace("<", quote).replace(">", quote))
    study = parse_study(json.loads(json.dumps(written.source)))
    assert study.names == written.names == ["node.count", "ph.ecog"]
    assert study["node.count"].label == "Node count"
    assert study["ph.ecog"].labels == {"0": "Active"}
    assert study.outcome.headers == {"is.dead": ["status"]}
    assert study.outcome.aliases == {"is.dead": {"yes": ["2"], "no": ["1"]}}
    assert study.cautions[0].when == {"ph.ecog": ["2"]}
    assert study.examples[0].patient == {"node.count": 3, "ph.ecog": "1"}


@pytest.mark.parametrize("names", [["age", "age.group"], ["a.b.c", "a.b.d"], ["tumour.kind", "tumour.range"]])
def test_a_dotted_name_is_not_taken_for_a_key(names):
    tables = "".join(f'[predictors.{name}]\nkind = "number"\nrange = [0, 1]\n' for name in names)
    assert study_of(OUTCOME + tables).names == names


def test_a_name_given_with_and_without_quotes_is_refused():
    keys = '{kind = "number", range = [0, 1]}'
    errors = errors_of(f'{OUTCOME}[predictors]\na.b = {keys}\n"a.b" = {keys}')
    assert errors == ["study.predictors has 'a.b' twice, with and without quotes"]


@pytest.mark.parametrize(
    ("shape", "value", "message"),
    [
        (list[str], [1], "x must be text, not 1"),
        (dict[str, str], {"a": {"b": "c"}}, "x.a must be text"),
        (int, True, "x must be a whole number"),
        (list[Note], [{"kind": "caution"}], r"x\[1\] needs the key 'values'"),
        (str | list[str], 1, "x must be text or a list, not 1"),
        (str | list[str], ["a", 1], "x must be text, not 1"),
        (Caution | None, "a", "x must be a table, not 'a'"),
    ],
)
def test_other_files_stay_strict(shape, value, message):
    with pytest.raises(ErocError, match=message):
        build(shape, value, "x")


def test_a_union_takes_the_member_that_fits():
    columns = {"a": "one", "b": ["two", "three"]}
    assert build(dict[str, str | list[str]], columns, "x") == columns
    assert build(Caution | None, {"when": {}, "message": "Odd."}, "x").message == "Odd."
    assert build(Caution | None, None, "x") is None
