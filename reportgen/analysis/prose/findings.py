"""The finding in plain words, from the same rankings as the tables."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from math import isnan

import numpy as np
import pandas as pd

from reportgen.analysis.checks.leaks import caveats
from reportgen.analysis.inference.ranking import Ranking, Standing
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.inference.significance import ALPHA
from reportgen.analysis.prose.words import capital, counted, kept_together, listing, sentences
from reportgen.analysis.scores.averages import GAPS, average
from reportgen.analysis.scores.metrics import FAILED, METRICS
from reportgen.spec.source import WHOLE

FEW = 100  # With fewer test items, even a gap of ten points in accuracy usually goes unnoticed.
FEW_SETS = 5
MOST_NAMED = 4  # models that could be the best
NEAR = 0.02  # of a score's unit


@dataclass(frozen=True)
class Finding:
    sentence: str
    paragraph: str  # It starts with the sentence.


def finding(board: Scoreboard) -> Finding:
    ranking, parts = board.headline, board.headline_parts
    if ranking is None:
        return Finding("There are no scores to rank.", "There are no scores to rank.")
    if not ranking.models:
        sentence = _nothing_ranked(ranking, parts)
        return Finding(sentence, sentences(sentence, *_winners(parts), *_unranked(ranking)))
    opening, curve = _opening(board, ranking), _curve(board, ranking)
    is_alone, scarce = len(ranking.models) == 1, _scarcity(board, ranking)
    if is_alone and len(curve) > 2 and not _against_baseline(ranking):
        claim, curve = f"{_subject(ranking)} {_course(ranking, curve)}", curve[:0]
    else:
        opening += _conditions(board, ranking)
        claim = _claim(ranking, parts, scarce)
    # A model's name keeps its case, also at the start of a sentence.
    sentence, lead = ", ".join([*opening, claim]), _lead(ranking)
    sentence = capital(sentence) if opening or is_alone or not claim.startswith(lead) else sentence
    sentence += f"; however, {' and '.join(doubts)}." if (doubts := caveats(board)) else "."
    details = [
        *_differences(ranking, board.target.words.baseline_rule),
        f"The score of {ranking.models[0].label} {_course(ranking, curve)}." if len(curve) else "",
        *_mean_rank(ranking),
        *([] if is_alone else _winners(parts)),
        _caution(ranking, scarce),
        *kept_groups(board, set(board.focused.data)),
        *_unranked(ranking),
        ranking.gaps,
    ]
    return Finding(sentence, sentences(sentence, *details))


def kept_groups(board: Scoreboard, names: Collection[str]) -> Iterator[str]:
    """What the splits of these data sets keep together without being asked."""
    places: dict[str, list[str]] = {}
    for data in board.results.data.values():
        if data.name in names and (clause := kept_together(data)):
            places.setdefault(clause, []).append(board.label("data", data.name))
    for clause, labels in places.items():
        yield f"In {listing(labels)}, {clause}." if len(board.results.data) > 1 else f"{capital(clause)}."


def _nothing_ranked(ranking: Ranking, parts: list[Ranking]) -> str:
    if any(part.models for part in parts) or any(standing.reason == GAPS for standing in ranking.standings):
        return f"The models have scores on different {ranking.unit}, so there is no overall winner."
    if all(standing.reason == FAILED for standing in ranking.standings if not standing.setting.is_baseline):
        return "Every model failed, so there is nothing to rank."
    return f"No model has a value for {ranking.metric_label}, so there is nothing to rank."


def _opening(board: Scoreboard, ranking: Ranking) -> list[str]:
    """Where the finding holds."""
    over, is_narrowed = f"{ranking.units:,} {ranking.unit}", len(board.focus) < len(board.experiment.data)
    if ranking.reported:
        return [f"in the figures reported for {over}" if ranking.units > 1 else "in the reported figures"]
    if ranking.units > 1:
        sources = listing(board.label("source", name) for name in board.focus)
        return [f"over {over} ({sources})" if is_narrowed else f"over {over}"]
    return [f"on {ranking.title}"] if ranking.gaps or is_narrowed else []


def _conditions(board: Scoreboard, ranking: Ranking) -> list[str]:
    """The training size is named where all tasks have the same."""
    has_size = ranking.size != WHOLE and not ranking.reported and board.focused["size"].nunique() == 1
    size = [f"with {counted(ranking.size, 'training item')}"] if has_size else []
    return [*size, ranking.scope] if ranking.scope and ranking.candidates else size


def _scarcity(board: Scoreboard, ranking: Ranking) -> str:
    """What a test had to go on, if that is little."""
    if ranking.reported or ranking.units > 1:
        return (
            f"{ranking.units} replicates" if ranking.unit == "replicates" and not ranking.candidates else ""
        )
    task = board.results.tasks[ranking.data, ranking.task]
    rows = np.unique(np.concatenate([split.test for split in task.splits]))
    count, noun = (
        (len(rows), "test item") if task.groups is None else (len(np.unique(task.groups[rows])), "group")
    )
    return counted(count, noun) if count < FEW and ranking.test else ""


def _metric(ranking: Ranking) -> str:
    return f"mean {ranking.metric_label}" if ranking.units > 1 else ranking.metric_label


def _subject(ranking: Ranking) -> str:
    return f"the {_metric(ranking)} of {ranking.models[0].label}"


def _lead(ranking: Ranking) -> str:
    """Who has the best mean, which takes no test."""
    top, *others = ranking.models
    if not others:
        return f"{_subject(ranking)} is {ranking.number(top.mean)}"
    level = [standing.label for standing in ranking.models if standing.place == top.place]
    extreme = "highest" if METRICS[ranking.metric].higher_is_better else "lowest"
    among = "" if top.place == 1 else " of the models"
    score = f"{extreme} {_metric(ranking)}{among} ({ranking.number(top.mean)})"
    return f"{listing(level)} {'share' if len(level) > 1 else 'has'} the {score}"


def _against_baseline(ranking: Ranking) -> str:
    """Nothing, unless the first model fails to beat it. Being first of many makes a small lead likely."""
    if (baseline := ranking.baseline) is None:
        return ""
    pair, score = ranking.pair(ranking.models[0], baseline), ranking.number(baseline.mean)
    if baseline.place == 1:
        return f", which is no better than the baseline ({score})"
    if pair.differs is False or (pair.differs and pair.favoured == baseline.name):
        return f", but can't be told apart from the baseline ({score})"
    is_close = pair.differs and pair.p / 2 * len(ranking.models) > ALPHA
    return (
        f", but its lead over the baseline ({score}) may be the luck of the first of many" if is_close else ""
    )


def _claim(ranking: Ranking, parts: list[Ranking], scarce: str) -> str:
    (top, *others), baseline, lead = ranking.models, ranking.baseline, _lead(ranking)
    if doubt := _against_baseline(ranking):
        return lead + doubt
    if ranking.candidates:
        return _candidates(ranking)
    behind = [standing for standing in others if standing.place != top.place]
    if behind == others != [] and parts and all(part.candidates for part in parts):
        return lead + _record(top, parts)
    if behind and scarce:
        return f"{lead}, but there is too little data to tell the models apart"
    if baseline and not others and ranking.pair(top, baseline).differs:
        side = "above" if top.mean > baseline.mean else "below"
        return f"{lead}, significantly {side} the baseline ({ranking.number(baseline.mean)})"
    if baseline:
        return f"{lead}, against {ranking.number(baseline.mean)} for the baseline"
    return f"{lead}, followed by {behind[0].label} ({ranking.number(behind[0].mean)})" if behind else lead


def _candidates(ranking: Ranking) -> str:
    (top, *others), models = ranking.candidates, ranking.models
    if top != models[0]:
        favoured = listing((standing.label for standing in ranking.candidates), last="or")
        return f"{_lead(ranking)}, but case by case the test favours {favoured}"
    if len(others) + 1 == len(models) > 2:
        return f"{_lead(ranking)}, but any of the {len(models):,} models could be the best"
    if len(others) >= MOST_NAMED:
        return f"the best is one of {len(others) + 1:,} models, of which {_lead(ranking)}"
    first = f"{top.label} ({_metric(ranking)} {ranking.number(top.mean)})"
    rest = (f"{standing.label} ({ranking.number(standing.mean)})" for standing in others)
    return f"the best is {listing([first, *rest], last='or')}"


def _record(top: Standing, parts: list[Ranking]) -> str:
    """Where no test spans the parts, the tests within them still speak."""
    if beaten := [part.title for part in parts if top.name not in {one.name for one in part.candidates}]:
        return f", but can't be the best on {listing(beaten, 3)}"
    return f", and could be the best on {'both' if len(parts) == 2 else 'each of them'}"


def _differences(ranking: Ranking, rule: str) -> Iterator[str]:
    (top, *others), baseline = ranking.models, ranking.baseline

    def interval(low: float, high: float) -> str:
        return f"{ranking.number(low)} to {ranking.number(high)}"

    def lead(other: Standing) -> str:
        pair = ranking.pair(top, other) if top.mean >= other.mean else ranking.pair(other, top)
        ends = "" if isnan(pair.low) else f" (95% interval {interval(pair.low, pair.high)})"
        return f"{ranking.number(pair.difference)}{ends}"

    if not isnan(top.low):
        yield f"The 95% interval for {top.label} runs from {interval(top.low, top.high)}."
    if rival := next((one for one in ranking.candidates if one.place != top.place), None):
        yield f"{top.label} leads {rival.label} by {lead(rival)}."
    elif ranking.candidates == [top]:
        yield f"The others are ruled out. The next, {others[0].label}, is behind by {lead(others[0])}."
    if baseline and baseline.place != 1 and top.mean != baseline.mean:
        behind = "" if isnan(ranking.pair(top, baseline).low) else f", and is behind by {lead(baseline)}"
        yield f"The baseline, which {rule}, scores {ranking.number(baseline.mean)}{behind}."


def _mean_rank(ranking: Ranking) -> Iterator[str]:
    top, first = ranking.models[0], min(ranking.models, key=lambda standing: standing.mean_rank)
    if ranking.candidates and first.mean_rank < top.mean_rank:
        yield f"By mean rank, {first.label} comes first ({first.mean_rank:.2f} against {top.mean_rank:.2f})."


def _winners(parts: list[Ranking]) -> Iterator[str]:
    """To be level with the baseline, or with all others, is no win."""
    wins: dict[str, list[str]] = {}
    for part in parts:
        firsts = [one for one in part.ranked if one.mark == "best"]
        for standing in firsts if part.baseline not in firsts else ():
            wins.setdefault(standing.label, []).append(
                f"{part.title} (shared)" if len(firsts) > 1 else part.title
            )
    ordered = sorted(wins.items(), key=lambda win: -len(win[1]))
    if len(wins) == 1 and len(ordered[0][1]) == len(parts):
        yield f"{ordered[0][0]} comes first in each of the {len(parts):,} separate rankings."
    elif wins and (len(parts) > 4 or len(wins) > 4):
        often = listing(f"{label} ({len(titles):,})" for label, titles in ordered[:3])
        yield f"Of the {len(parts):,} separate rankings, first place goes most often to {often}."
    else:
        yield from (f"{label} comes first for {listing(titles)}." for label, titles in ordered)
    if lost := sum(part.baseline is not None and part.baseline.place == 1 for part in parts):
        yield f"In {lost:,} of the {len(parts):,} rankings, no model beats the baseline."


def _caution(ranking: Ranking, scarce: str) -> str:
    candidates = ranking.candidates
    if not candidates:  # Across data sets, the table's caption has the reason.
        return ranking.method if len(ranking.models) > 1 and (ranking.units == 1 or ranking.test) else ""
    if candidates[0] != ranking.models[0]:
        return "The test gives each case a like say, whereas a few large ones decide the mean."
    sets = ranking.pairs[0].wins + ranking.pairs[0].ties + ranking.pairs[0].losses
    if len(candidates) > 1 and ranking.units == 1 and 0 < sets < FEW_SETS:
        return f"With {sets} test sets, only large differences show; more folds or repeats would help."
    return f"With {scarce}, only large differences show." if len(candidates) > 1 and scarce else ""


def _curve(board: Scoreboard, ranking: Ranking) -> pd.Series:
    """The best model's mean at each size. It is empty unless a page has these very numbers."""
    top, index, none = ranking.models[0].setting, board.index[~board.index.reported], pd.Series(dtype=float)
    metrics = (
        getattr(view, "metrics", ()) for view in board.experiment.views if getattr(view, "x", "") == "size"
    )
    is_shown = board.experiment.report is None or any(
        ranking.metric in (own or [board.metric]) for own in metrics
    )
    if index["size"].nunique() < 2 or not is_shown or board.points(board.focused).nunique() > 1:
        return none
    rows = index[(index.features == top.features) & (index.model == top.model) & (index.params == top.params)]
    averages = average(board.score(rows[rows.data.isin(board.focused.data)], [ranking.metric]), ["size"])
    curve = averages.means.set_index("size")["mean"].dropna()
    is_even = averages.cases["mean"].count() == len(curve) * ranking.units
    return curve if len(curve) > 1 and is_even else none


def _course(ranking: Ranking, curve: pd.Series) -> str:
    """Where the curve turns, the sentence names the turning points."""
    metric = METRICS[ranking.metric]
    noise, rising = NEAR * metric.unit(curve.tail(1)), curve * np.sign(curve.iloc[-1] - curve.iloc[0] or 1)

    def at(size: int) -> str:
        return f"{ranking.number(curve[size])} with {'all' if size == WHOLE else f'{size:,}'}"

    first, last, setbacks = curve.index[0], curve.index[-1], rising.cummax() - rising
    course = f"goes from {ranking.number(curve[first])} with {counted(first, 'training item')} to {at(last)}"
    if setbacks.max() > noise:
        turns = sorted(
            {rising.loc[: setbacks.idxmax()].idxmax(), setbacks.idxmax(), curve.idxmin(), curve.idxmax()}
        )
        return (
            f"{course}, but not steadily: it is {listing(at(size) for size in turns if first < size < last)}"
        )
    is_near = (curve - curve[last]).abs().iloc[::-1].cummax() <= noise
    enough, within = is_near[is_near].index.min(), f"{NEAR:.0%}" if metric.has_unit else NEAR
    return f"{course}, and is within {within} of that from {enough:,} on" if enough < last else course


def _unranked(ranking: Ranking) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for standing in ranking.standings:
        if standing.reason not in ("", GAPS) and not standing.setting.is_baseline:
            labels.setdefault(standing.reason, []).append(standing.label)
    for reason, names in labels.items():
        cause = "a fit failed" if reason == FAILED else reason
        yield f"{listing(names)} {'are' if len(names) > 1 else 'is'} not ranked: {cause}."
