"""Run by check-image.sh inside the image: use the server, then run the Validate page's jobs as the page does."""

import json
import os
from functools import partial
from urllib.request import urlopen

import numpy as np
import pandas as pd

import eroc
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import read_table
from eroc.web.server.jobs import Job
from eroc.workflows.update import update_options
from eroc.workflows.validate import validate

assert os.getuid() != 0
assert all(os.statvfs(folder).f_flag & os.ST_RDONLY for folder in ("/", "/tmp", "/opt/eroc"))

model = eroc.load(os.environ.get("EROC_MODEL"))
study, random = model.study, np.random.default_rng(0)
patients = pd.concat([model.background] * 3, ignore_index=True)
optional = next(predictor.name for predictor in study.predictors if not predictor.required)
patients[optional] = patients[optional].mask(patients.index % 7 == 0)

for count in (1, 20):
    body = {"patients": json.loads(patients[:count].to_json(orient="records")), "explain": True}
    with urlopen("http://127.0.0.1:8501/api/v1/predict", json.dumps(body).encode()) as response:
        served = [result["risk"] for result in json.load(response)["results"]]
    np.testing.assert_allclose(served, model.predict(patients[:count]).risk)

patients[study.outcome.event] = random.choice(["yes", "no"], len(patients))
patients[study.outcome.time] = random.integers(1, 3 * study.outcome.horizon, len(patients))
cohort = read_cohort(read_table(patients.to_csv(index=False).encode(), study), study)
validation = Job(partial(validate, model, cohort, "", outside=True))
options = Job(partial(update_options, model, cohort, ""))
assert validation.future.result().files()
assert "none" in options.future.result()
print(f"Served {model.label}, and validated it on {len(validation.future.result().predictions)} patients")
