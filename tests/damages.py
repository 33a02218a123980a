"""Each function spoils a register in one way, under headers and codes that vary. It may find nothing to spoil."""

import datetime

import numpy as np
import pandas as pd
from registers import STUDY, dates


def _is_plain(register, name):
    return name in register.frame and register.frame[name].tolist() == register.truth[name].astype(str).tolist()


def _recode(register, name, first):
    if _is_plain(register, name):
        levels = STUDY[name].levels
        register.frame[name] = register.truth[name].map({level: str(i) for i, level in enumerate(levels, first)})


def shifted_stage(register):
    _recode(register, "ypt", 1)


def shifted_grade(register):
    _recode(register, "grade", 0)


def coded_one_and_two(register):
    _recode(register, register.pick(["sex", "vascular_invasion", "margin", "site", "neoadjuvant", "response"]), 1)


def _split(register, name, headers, words):
    """Half of those at the higher level show it only in a second column."""
    if _is_plain(register, name):
        low, high = STUDY[name].levels
        moved = register.some(0.5, register.truth[name] == high)
        register.frame.loc[moved, name] = low
        register.frame[register.pick(headers)] = np.where(moved, *register.pick(words))


def split_invasion(register):
    headers = ["Lymphatic invasion", "Venous invasion", "lymph_vessel_invasion", "EMVI", "LymphaticInv", "L"]
    _split(register, "vascular_invasion", headers, [("yes", "no"), ("Present", "Absent"), ("1", "0"), ("L1", "L0")])


def split_margin(register):
    headers = ["CRM", "Circumferential margin", "Radial margin status", "crm_status", "Distal resection margin"]
    words = [("involved", "clear"), ("R1", "R0"), ("0.4", "3.5"), ("<1mm", ">1mm"), ("1", "0"), ("Y", "N")]
    _split(register, "margin", headers, words)


def split_treatment(register):
    headers = ["Radiotherapy", "Pre-op RT", "Neoadjuvant radiotherapy", "radiation_given", "XRT"]
    _split(register, "neoadjuvant", headers, [("yes", "no"), ("1", "0"), ("Y", "")])


def clinical_stage_first(register):
    if _is_plain(register, "ypt"):
        header = register.pick(["Path T stage", "Final T", "Post-op T stage", "Histological T category", "Depth"])
        register.frame[header] = register.frame.pop("ypt")
        register.frame["T stage"] = register.random.choice(["T2", "T3", "T4a"], len(register.frame))


def nodes_as_flag(register):
    if _is_plain(register, "positive_nodes"):
        counts = register.frame.pop("positive_nodes").astype(int)
        register.frame[register.pick(["LN positive", "Nodes involved", "positive_nodes"])] = register.pick(
            [counts.clip(0, 1), np.digitize(counts, [1, 3, 7])]
        )
        register.mendable = False


def missing_as_99(register):
    name = register.pick(["nodes_examined", "age", "positive_nodes"])
    if _is_plain(register, name):
        register.frame.loc[register.some(0.08), name] = register.pick(["99", "98", "97"])
        register.mendable = False


def other_histology(register):
    header = register.pick(["Morphology", "Histological tumour type", "ICD-O-3", "Tumour", "histo_code", "Final path"])
    own, other = register.pick(
        [("8140/3", "8072/3"), ("M81443", "M82463"), ("Adenocarcinoma", "SCC"), ("adeno", "Adenosquamous carcinoma")]
    )
    _put_outside(register, header, own, other)


def other_stage(register):
    header = register.pick(["ypM", "M status", "Path M stage", "Distant mets at surgery"])
    _put_outside(register, header, *register.pick([("M0", "M1"), ("pMx", "ypM1"), ("0", "1")]))


def _put_outside(register, header, own, other):
    outside = register.some(0.15)
    register.frame[header] = np.where(outside, other, own)
    eligible = register.truth.get("eligible", True) & ~outside[: len(register.truth)]
    register.truth["eligible"] = eligible


def metastasis_in_follow_up(register):
    header = register.pick(["Distant metastasis", "Mets", "Metastatic disease", "Liver metastases"])
    register.frame[header] = np.where(register.some(0.7, register.truth["event"].notna()), "yes", "no")


def recurrence_as_site(register):
    if "recurrence" in register.headers:
        rows = register.some(0.5, register.truth["event"].notna())
        sites = register.random.choice(["distant", "local", "Liver", "both"], rows.sum())
        register.frame.loc[rows, register.headers["recurrence"]] = sites


def one_status_column(register):
    if register.headers.keys() >= {"recurrence", "died"}:
        register.frame = register.frame.drop(columns=[register.headers.pop(role) for role in ("recurrence", "died")])
        event, death = register.pick([(1, 2), (2, 1)])
        status = np.select([register.truth["event"].notna(), register.truth["death"].notna()], [event, death], 0)
        register.frame[register.pick(["recurrence", "Status", "Outcome", "event"])] = status


def follow_up_runs_on(register):
    """The time of recurrence is there too, but under a header that says little."""
    if "follow_up_days" in register.frame and "total" not in register.headers:
        register.frame["follow_up_days"] = register.truth["last"].astype(int)
        header = register.pick(["Days to local or distant relapse", "DFI (days)", "Days until it came back"])
        register.frame[header] = register.truth["event"].map("{:.0f}".format).replace("nan", "")


def events_undated(register):
    column = register.headers.get("event", register.headers.get("to_event"))
    if column and "recurrence" in register.headers:
        rows = register.some(0.4, register.truth["event"].notna())
        register.frame.loc[rows, column] = register.pick(
            ["", "#VALUE!", "unknown", "2015"] if "event" in register.headers else ["", "#REF!"]
        )
        register.mendable = False


def death_under_another_name(register):
    if "death" in register.headers:
        register.frame.loc[register.truth["death"].notna(), register.headers["last"]] = ""
        header = register.pick(["Sterbedatum", "Passed away", "ONS date"])
        register.frame = register.frame.rename(columns={register.headers["death"]: header})
        register.headers["death"] = header


def placeholder_for_no_event(register):
    if "event" in register.headers:
        placeholder = register.pick(["1900-01-01", "9999-12-31", "1970-01-01", "1899-12-30"])
        register.frame.loc[register.truth["event"].isna(), register.headers["event"]] = placeholder


def placeholder_surgery(register):
    if "surgery" in register.headers:
        register.frame.loc[register.some(0.08), register.headers["surgery"]] = register.pick(
            ["1900-01-01", "2000-01-01"]
        )
        register.mendable = False


def half_converted(register):
    def as_excel_would(day):
        date = datetime.date.fromordinal(int(day))
        return datetime.datetime(date.year, date.day, date.month) if date.day <= 12 else f"{date:%d/%m/%Y}"

    truth = register.truth
    for role in register.headers.keys() & {"surgery", "event", "death", "last"}:
        days, column = (
            truth["surgery"] + (0 if role == "surgery" else truth[role]),
            register.frame[register.headers[role]],
        )
        clean = [dates(days, style) for style in ("%d/%m/%Y", "%Y-%m-%d", "%d%b%Y", "%m/%d/%Y")]
        for row, cell in enumerate(column):
            if cell and cell in [each[row] for each in clean]:
                register.frame.loc[row, column.name] = as_excel_would(days[row])
        register.workbook = True


def age_as_birth_date(register):
    if "surgery" in register.headers and _is_plain(register, "age"):
        born = (
            register.truth["surgery"]
            - 365.25 * register.truth["age"]
            - register.random.integers(5, 360, len(register.frame))
        )
        register.frame[register.pick(["DOB", "Date of birth", "birth_date", "Patient DoB"])] = dates(born, "%d %b %Y")
        del register.frame["age"]


def stata_dots(register):
    register.frame = register.frame.replace("", ".")


def pasted_again(register):
    """Last, since it changes the rows."""
    if register.random.random() < 0.5:
        del register.frame["id"]
    again = register.frame.head(register.pick([30, len(register.frame)])).copy()
    if "id" in again:
        again["id"] = again["id"].str.replace("H", "h ")
    register.frame = pd.concat([register.frame, again], ignore_index=True)


DAMAGES = [
    *(shifted_stage, shifted_grade, coded_one_and_two, split_invasion, split_margin, split_treatment),
    *(clinical_stage_first, nodes_as_flag, missing_as_99, other_histology, other_stage, metastasis_in_follow_up),
    *(recurrence_as_site, one_status_column, follow_up_runs_on, events_undated, death_under_another_name),
    *(placeholder_for_no_event, placeholder_surgery, age_as_birth_date, half_converted, stata_dots, pasted_again),
]


def add_harmless_columns(register):
    """Thirty that an audit sheet might have, many of them with a word in common with a field."""
    count, random = len(register.frame), register.random
    surgery = register.truth["surgery"]
    drawn = {
        "ASA grade": "1 2 3 4",
        "Clavien-Dindo grade": "0 1 2 3a 3b 4",
        "Dysphagia score": "0 1 2 3",
        "Performance status": "0 1 2",
        "Smoking status": "never ex current",
        "Perineural invasion": "yes no",
        "HER2 status": "positive negative",
        "Clinical T stage": "T2 T3 T4a",
        "cN": "N0 N1 N2",
        "Pre-treatment TNM": "T3N1M0 T2N0M0",
        "Biopsy grade": "well moderate poor",
        "Anastomosis site": "neck chest",
        "Surgical site infection": "yes no",
        "Recurrent laryngeal nerve palsy": "yes no",
        "Adjuvant radiotherapy": "yes no",
        "Adjuvant treatment": "none chemotherapy nivolumab",
        "Treatment intent": "curative",
        "Neoadjuvant cycles": "2 3 4",
        "Neoadjuvant completed": "yes no",
        "90-day mortality": "no no no no yes",
        "Theatre": "T1 T2 T3",
        "Surgeon ID": "S1 S2 S3",
        "Previous cancer": "none none melanoma SCC",
        "Venous thromboembolism": "yes no",
        "Comments": "pathologist_away squamocolumnar registrar",
    }
    for header, words in drawn.items():
        register.frame[header] = random.choice(words.split(), count)
    register.frame["Length of stay (days)"] = random.integers(6, 40, count)
    register.frame["Operative time (min)"] = random.integers(200, 500, count)
    register.frame["Age at diagnosis"] = register.truth["age"] - random.integers(2, size=count)
    register.frame["Date of diagnosis"] = dates(surgery - 120)
    register.frame["Discharge date"] = dates(surgery + 12)
