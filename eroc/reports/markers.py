"""The report of `eroc markers`."""

from eroc.reports import charts
from eroc.reports.cohort_tables import follow_up_blocks
from eroc.reports.document import Block, Bullets, Chart, Document, Folded, Grid, Note, Section, Text
from eroc.reports.measures import measures_grid
from eroc.reports.numbers import with_interval
from eroc.reports.record import record_grid
from eroc.reports.thresholds import threshold_blocks, trial_precision
from eroc.results.disclosure import FEWEST_SHOWN
from eroc.results.markers import Filtering, MarkerResult
from eroc.risk.signature import Signature

NOTICE = "This is a research analysis. It must not guide care."
WORTHWHILE_AUC = 0.02  # a judgement: a gain that the interval rules out is not called "too few to tell"
_MOST_LISTED = 30
_NEXT = "Next: whatever is found here must be confirmed in new samples, with the analysis fixed beforehand."


def conclusion(result: MarkerResult) -> str:
    if gain := result.added_value:
        area = gain.auc
        brier = gain.brier
        if area.low > 0 and brier.high < 0:
            finding = "The markers add to the clinical fields"
        elif area.high < WORTHWHILE_AUC:
            finding = "The markers add little or nothing to the clinical fields"
        else:
            finding = "The markers are not shown to add to the clinical fields, though these data cannot rule it out"
        return (
            f"{finding}: the AUC changes by {with_interval(area, '+.3f')} and the Brier score by "
            f"{with_interval(brier, '+.4f')}."
        )
    area = result.headline.auc
    finding = "predict" if area.low > 0.5 else "are not shown to predict"
    return f"The markers {finding} {result.outcome} better than chance: AUC {with_interval(area)} {result.tested_by}."


def marker_report(result: MarkerResult, signature: Signature | None) -> Document:
    headline = result.headline
    subject = "markers with the clinical fields" if result.added_value else "markers"
    parts: dict[str, list[Block]] = {
        "In short": [Text(conclusion(result)), Text(_basis(result)), Text(_NEXT)],
        "Samples": _samples(result),
        "Added value": _added_value(result),
        "Performance": [measures_grid(headline.measures, f"The {subject}, {result.tested_by}"), *_roc(result)],
        "The signature": _signature(signature, result) if signature else [],
        "Filters": _filters(result.filters) if result.filters else [],
        "Learners, filtered against unfiltered": _learners(result),
        "Planning a trial": [
            Folded("Cut points", threshold_blocks(headline.thresholds, headline.cut_point, result.outcome)),
            trial_precision(headline.precision_gain),
        ],
        "Method": [
            Text(
                f"Cross-validation used {result.repeats} × {result.folds} folds, with "
                "imputation, filters, "
                "selection and tuning inside each fold. Estimates and limits are averaged over the repeats; curves and "
                "cut points are from the first. Intervals allow for the samples tested, not for refitting."
            ),
            record_grid(result, result.seed),
        ],
    }
    subtitle = f"{result.markers:,} markers in {result.samples:,} samples, for {result.outcome}."
    return Document(
        "Marker report", subtitle, NOTICE, [Section(title, blocks) for title, blocks in parts.items() if blocks]
    )


def _basis(result: MarkerResult) -> str:
    return f"{result.samples:,} samples were analysed, {result.events:,} with the outcome."


def _some(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f", and {more:,} more" if more > 0 else "")


def _file_notes(result: MarkerResult) -> list[str]:
    sheets = {"the sheet": result.sheet, "the test file's sheet": result.test_sheet}
    notes = [f"Read {which} '{name}'." for which, name in sheets.items() if name]
    if unused := [f"'{header}' ({why})" for header, why in result.unused_columns.items()]:
        notes.append(f"Columns not used as markers: {_some(unused)}.")
    return notes


def terminal_notes(result: MarkerResult, left_out: dict[str, list[str]]) -> list[str]:
    """These name samples, so must not reach a report."""
    named = [f"{reason} ({len(who):,}): {_some(who)}." for reason, who in left_out.items() if who]
    return [*_file_notes(result), *named]


def _samples(result: MarkerResult) -> list[Block]:
    counts = [
        f"{reason}: under {FEWEST_SHOWN}." if count is None else f"{reason}: {count:,}."
        for reason, count in result.left_out.items()
    ]
    return [
        Bullets([*_file_notes(result), *(counts or ["No sample was left out."])]),
        *follow_up_blocks(result.median_follow_up_days),
    ]


def _added_value(result: MarkerResult) -> list[Block]:
    gain = result.added_value
    if gain is None or result.compared is None:
        return []
    rows = [
        [
            name,
            with_interval(each.auc),
            with_interval(each.brier, ".4f"),
            with_interval(each.precision_gain, ".1%"),
        ]
        for name, each in result.compared.items()
    ]
    rows.append(
        [
            "Both, less clinical alone (paired)",
            with_interval(gain.auc, "+.3f"),
            with_interval(gain.brier, "+.4f"),
            "",
        ]
    )
    return [
        Grid(
            ["Model", "AUC", "Brier score", "Trial variance saved"],
            rows,
            "Markers and clinical fields, cross-validated",
        ),
        Note("Markers are said to add only if both paired intervals exclude zero."),
    ]


def _roc(result: MarkerResult) -> list[Block]:
    curves = {f"{name}: AUC {with_interval(each.auc, '.2f')}": each.roc for name, each in result.curves.items()}
    return [Chart(charts.roc_chart(curves), "ROC curves with 95% bands. A training curve flatters the model.")]


def _signature(signature: Signature, result: MarkerResult) -> list[Block]:
    pairs = dict.fromkeys(f"{node.lower} < {node.higher}" for node in signature.nodes if node.yes)
    return [
        Text(
            "Its cross-validated accuracy, calling a risk of 50% or more positive, is "
            f"{with_interval(result.accuracy, '.0%')}."
        ),
        Chart(
            tree_chart(signature),
            "Start at the top. Each end gives the risk. Its size is withheld, as it could reveal small counts.",
        ),
        Text(f"The pairs in the tree: {'; '.join(pairs) or 'none'}. It is saved as signature.json."),
    ]


def tree_chart(signature: Signature) -> charts.Figure:
    traces = []
    notes = []
    leaves = iter(range(len(signature.nodes)))

    def draw(place: int, depth: int) -> float:
        node = signature.nodes[place]
        branches = {"yes": node.yes, "no": node.no} if node.yes else {}
        ends = {answer: draw(child, depth + 1) for answer, child in branches.items()}
        x = sum(ends.values()) / 2 if ends else next(leaves)
        for answer, end in ends.items():
            traces.append(charts.line("", [x, end], [depth, depth + 1], 5, hoverinfo="skip") | {"line": charts.GUIDE})
            notes.append({"x": (x + end) / 2, "y": depth + 0.5, "text": answer, "bgcolor": "white"})
        question = f"{charts.label(node.lower)}<br>&lt; {charts.label(node.higher)}?"
        text = question if ends else f"<b>{node.risk:.0%}</b>"
        box = {"bgcolor": "white" if ends else "#e3eefa", "bordercolor": charts.colour(0), "borderpad": 4}
        notes.append({"x": x, "y": depth, "text": text, "font": {"size": 11}, **box})
        return x

    draw(0, 0)
    x = {"visible": False, "range": [-0.8, next(leaves) - 0.2]}
    y = {"visible": False, "autorange": "reversed"}
    return charts.figure(
        traces, x, y, 420, showlegend=False, annotations=[note | {"showarrow": False} for note in notes]
    )


def _filters(filters: Filtering) -> list[Block]:
    lead = Text(
        f"On all the samples, the filters drop {filters.flat:,} markers that barely vary and "
        f"{filters.correlated:,} "
        f"that correlate above 0.95 with another, and keep {filters.kept:,}."
    )
    maps: list[Block] = []
    for when, found in filters.heat_maps.items():
        if found:
            names = [charts.label(name) for name in found.names]
            cells = {"x": names, "y": names, "z": found.correlations, "zmin": -1, "zmax": 1}
            scale = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#c1541c"]]
            hidden = charts.axis(
                "", showticklabels=len(names) <= 20, type="category", constrain="domain", showgrid=False
            )
            figure = charts.figure(
                [{"type": "heatmap", "colorscale": scale, **cells}], hidden, hidden | {"scaleanchor": "x"}, 440
            )
            maps.append(
                Chart(figure, f"Correlations among {len(names)} of the markers, {when} the correlation filter.")
            )
    return [lead, Folded("Heat maps", maps)] if maps else [lead]


def _learners(result: MarkerResult) -> list[Block]:
    if result.learners is None or result.importance is None:
        return []
    rows = [[name, with_interval(each.auc), with_interval(each.brier)] for name, each in result.learners.items()]
    shares = [[name, *(f"{share:.1f}%" for share in each)] for name, each in result.importance.items()]
    importance: list[Block] = [
        Grid(["Marker", "Elastic net", "Random forest", "Gradient boosting"], shares, "Importance after filtering"),
        Note("Shares of the absolute standardised coefficients, of the fall in impurity, and of the gain."),
    ]
    return [
        Grid(["Learner", "AUC", "Brier score"], sorted(rows), "Each learner, cross-validated"),
        Note("The headline is always the filtered blend. Quoting whichever row is highest would flatter the markers."),
        Folded("The leading markers", importance),
    ]
