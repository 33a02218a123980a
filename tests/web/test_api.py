import http.client
import json
from contextlib import closing

import jsonschema
import pytest

from eroc.versions import VERSION


@pytest.fixture
def call(server):
    def send(path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as connection:
            connection.request("GET" if data is None else "POST", f"/api/v1/{path}", data)
            response = connection.getresponse()
            content = response.read()
        return response.status, json.loads(content) if content.startswith(b"{") else content

    return send


@pytest.fixture
def example(model):
    return model.study.examples[1].patient


def test_results_agree_with_python_and_with_the_description(call, model, patient, example):
    description = call("openapi.json")[1]
    schemas = description["components"]["schemas"]
    patients = [example | {"id": "007", "grade": None}, *schemas["Patient"]["examples"]]
    status, body = call("predict", {"patients": patients, "explain": True})
    assert status == 200
    for sent, result in zip(patients, body["results"], strict=True):
        jsonschema.validate(sent, schemas["Patient"])
        jsonschema.validate(result, schemas["Result"])
        assert result.items() >= sent.items()
    first, expected = body["results"][0], model.predict(patient(grade=None)).iloc[0]
    assert {name: first[name] for name in expected.index} == pytest.approx(expected.to_dict())
    shapley = [first[f"shap_{name}"] for name in model.study.names]
    assert shapley == pytest.approx(model.explain(patient(grade=None)).values[0].tolist())


def test_a_refused_patient_has_errors_by_field_and_blocks_no_other(call, example):
    without_grade = {name: value for name, value in example.items() if name != "grade"}
    patients = [
        example | {"age": 400, "sex": 1},
        without_grade,
        example | {"risk": "mine"},
        example | {"Gender": "F"},
        {},
    ]
    status, body = call("predict", {"patients": patients})
    fields = [[error["field"] for error in result["errors"]] for result in body["results"]]
    assert (status, fields[:4]) == (200, [["sex", "age"], ["grade"], [], ["sex"]])
    assert [result["risk"] is None for result in body["results"]] == [True, True, False, True, True]
    assert body["results"][2]["risk_input"] == "mine"
    assert call("predict", {"patients": []}) == (200, {"results": []})


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"{", 400, "not valid JSON"),
        (b'{"patients": [{"age": NaN}]}', 400, "not valid JSON"),
        (b'{"patients": [{"age": 60, "age": 70}]}', 400, "same key twice"),
        (b'{"patients": [{"sex": "\\ud800"}]}', 400, "not valid JSON"),
        pytest.param(b"[" * 100_000, 400, "not valid JSON", id="nested"),
        ([], 400, 'list of "patients"'),
        ({"patients": [3]}, 400, "patients[0] must be an object"),
        ({"patients": [{"age": [3]}]}, 400, "patients[0].age"),
        ({"patients": [], "explain": "no"}, 400, "true or false"),
        ({"patients": [], "explian": True}, 400, "not recognised"),
        ({"patients": [{}] * 101, "explain": True}, 413, "at most 100"),
        ({"patients": [{}] * 10_001}, 413, "at most 10,000"),
        pytest.param(b" " * (5 * 2**20 + 1), 413, "limit of 5 MB", id="large"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(call, body, status, message):
    found, answer = call("predict", body)
    assert found == status
    assert message in answer["error"]


def test_a_wrong_path_or_method_is_not_answered_with_the_page(call):
    assert (call("predicts")[0], call("predict")[0]) == (404, 405)


def test_health_names_the_software_and_the_model_as_described(call, model):
    _, health = call("health")
    assert (health["version"], health["model"]) == (VERSION, model.label)
    described = call("openapi.json")[1]["paths"]["/api/v1/health"]["get"]["responses"]["200"]
    assert described["content"]["application/json"]["schema"]["properties"].keys() == health.keys()
