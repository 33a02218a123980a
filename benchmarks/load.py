"""Thirty people at once, again beside a large validation, and memory over an hour's visits. About 3 minutes.

Each person asks for a new result every 2 to 4 seconds without a break. Every request is a complete, different patient,
so each is scored, explained and charted. A time runs from the request to the page's last message, and so includes
queueing and this script's own reading. A wrong answer or an error ends the run with status 1.
"""

import argparse
import html
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import simulator
from loopback import Server, cohort_file, serving, verdict
from visitor import PageError, Visitor, visit

import eroc
from eroc.consultation import wording

PEOPLE, PAUSE_SECONDS, TARGET_MS = 30, (2, 4), 150
LARGE_FILE = 10_000
# An assumed hour: each of the thirty comes every 5 minutes. Some visits bring a file, and leave without clearing it.
VISITS, RESULTS_A_VISIT, LIST_EVERY, VALIDATION_EVERY, FILE_ROWS = 360, 3, 10, 90, 2_000
KEPT_SECONDS = "2"  # how long the server keeps a departed visitor's session, compressed like the hour
MOST_SECONDS, READINGS = 300, 6

MODEL = eroc.load()


@dataclass(frozen=True)
class Case:
    patient: dict[Any, Any]
    expected: list[str]

    def ask(self, visitor: Visitor) -> float:
        seconds = visitor.answer(MODEL.study, self.patient)
        page = html.unescape(visitor.html)
        if missing := [words for words in self.expected if words not in page]:
            raise PageError(f"A visitor was not shown their own answer: {missing}")
        return seconds


def cases(count: int, seed: int) -> list[Case]:
    patients = simulator.simulate(count, seed)[MODEL.study.names]
    results = MODEL.predict(patients)[["risk", "risk_low", "risk_high"]].to_numpy()
    numbers = [each for each in MODEL.study.predictors if not each.levels]
    return [
        Case(
            patient,
            [
                f'"eroc-risk">{wording.percent(risk)}<',
                f">{wording.interval(low, high)}<",
                *(f"{each.label}: {each.show(patient[each.name])}" for each in numbers),
            ],
        )
        for patient, (risk, low, high) in zip(patients.to_dict("records"), results, strict=True)
    ]


def validate(server: Server, content: bytes, rows: int) -> None:
    with visit(server.url, "validate") as visitor:
        visitor.upload(content)
        visitor.wait_for(f"{MODEL.label} on {rows:,} patients")


def crowd(server: Server, seconds: float, validating: bool) -> None:
    most = int(seconds / PAUSE_SECONDS[0]) + 1
    everyone, content = cases(PEOPLE * most, seed=80 + validating), cohort_file(LARGE_FILE, 82)
    end = time.perf_counter() + seconds

    def person(number: int) -> list[float]:
        pace, times = random.Random(number), []
        time.sleep(pace.uniform(0, PAUSE_SECONDS[1]))
        with visit(server.url) as visitor:
            for case in everyone[number::PEOPLE]:
                time.sleep(pace.uniform(*PAUSE_SECONDS))
                times.append(case.ask(visitor))
                if time.perf_counter() > end:
                    break
        return times

    def statistician() -> list[float]:
        """Starts again as each validation ends, so that one is under way throughout."""
        times: list[float] = []
        while (start := time.perf_counter()) < end:
            validate(server, content, LARGE_FILE)
            times.append(time.perf_counter() - start)
        return times

    with ThreadPoolExecutor(PEOPLE + 1) as pool:
        validations = pool.submit(statistician) if validating else None
        times = 1000 * np.concatenate(list(pool.map(person, range(PEOPLE))))
    median, p95 = np.percentile(times, [50, 95])
    print(f"{PEOPLE} people{f', while {LARGE_FILE:,} rows are validated' * validating}")
    print(f"  {len(times)} results, each the person's own; no error")
    target = f"target {TARGET_MS} ms {verdict(p95 < TARGET_MS)}"
    print(f"  median {median:.0f} ms, slowest {times.max():.0f} ms, p95 {p95:.0f} ms  {target}", flush=True)
    if validations:
        print(f"  {len(validations.result())} validations, median {np.median(validations.result()):.1f} s")


def hour(server: Server, visits: int) -> None:
    everyone, end = cases(visits * RESULTS_A_VISIT, seed=83), time.perf_counter() + MOST_SECONDS

    def one_visit(number: int) -> None:
        if time.perf_counter() > end:
            raise TimeoutError(f"Only {number} visits were made in {MOST_SECONDS} s.")
        with visit(server.url) as visitor:
            for case in everyone[number::visits]:
                case.ask(visitor)
        if number % LIST_EVERY == 0:
            with visit(server.url, "patient_list") as visitor:
                visitor.upload(cohort_file(FILE_ROWS, 100 + number))
                visitor.wait_for(f": {FILE_ROWS:,} patients scored")
        if number % VALIDATION_EVERY == 0:
            validate(server, cohort_file(FILE_ROWS, 100 + number), FILE_ROWS)

    print(f"Memory, {visits} visits: 1 in {LIST_EVERY} scores {FILE_ROWS:,} rows, 1 in {VALIDATION_EVERY} validates")
    print(f"  at the start {server.megabytes():>9.0f} MB")
    readings = []
    with ThreadPoolExecutor(3) as pool:
        for part in np.array_split(np.arange(visits), READINGS):
            list(pool.map(one_visit, part.tolist()))
            readings.append(server.megabytes())
            print(f"  after {part[-1] + 1:>3} visits {readings[-1]:>5.0f} MB", flush=True)
    print(f"  change over the second half: {readings[-1] - readings[READINGS // 2 - 1]:+.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a fifth as long, to check the script")
    share = 5 if parser.parse_args().quick else 1
    with serving() as shared:
        with visit(shared.url) as first:  # pages.py times the cold start
            cases(1, seed=79)[0].ask(first)
        crowd(shared, 40 / share, validating=False)
        crowd(shared, 40 / share, validating=True)
    with serving(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL=KEPT_SECONDS) as fresh:
        hour(fresh, VISITS // share)
