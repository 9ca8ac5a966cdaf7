"""The finding in plain words, from the same rankings as the tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

import numpy as np
import pandas as pd

from reportgen.analysis.inference.ranking import Ranking, Standing, verdicts
from reportgen.analysis.inference.scoreboard import Scoreboard
from reportgen.analysis.inference.significance import ALPHA
from reportgen.analysis.prose.words import counted, listing, p_value, sentences
from reportgen.analysis.scores.averages import GAPS, average
from reportgen.analysis.scores.metrics import FAILED, METRICS
from reportgen.spec.source import WHOLE

FEW = 100  # With fewer test items, even a gap of ten points in accuracy usually goes unnoticed.
FEW_SETS = 5


@dataclass(frozen=True)
class Finding:
    sentence: str
    paragraph: str  # It starts with the sentence.


def finding(board: Scoreboard) -> Finding:
    ranking = board.headline
    if ranking is None:
        return Finding(*["There are no scores to rank."] * 2)
    parts = board.headline_parts
    if not _models(ranking):
        sentence = _nothing_ranked(ranking, parts)
        return Finding(sentence, " ".join([sentence, *_winners(parts), *_unranked(ranking)]))
    scarce = _scarcity(board, ranking)
    opening, curve = _opening(board, ranking), _curve(board, ranking)
    is_alone = len(_models(ranking)) == 1
    if is_alone and len(curve) > 2 and ranking.baseline not in (ranking.best, *ranking.tied):
        sentence, curve = f"{_subject(opening, ranking)} {_course(ranking, curve)}.", curve[:0]
    else:
        sentence = f"{_lead(opening + _size(ranking, opening), ranking)}{_verdict(ranking, parts, scarce)}."
    details = [
        *_score(ranking, board.target.words.baseline_rule),
        f"Its score {_course(ranking, curve)}." if len(curve) else "",
        *_mean_rank(ranking),
        *([] if is_alone else _winners(parts)),
        *_caution(ranking, scarce),
        *_unranked(ranking),
        ranking.gaps,
    ]
    return Finding(sentence, sentences(sentence, *details))


def _models(ranking: Ranking) -> list[Standing]:
    return [standing for standing in ranking.ranked if not standing.setting.is_baseline]


def _nothing_ranked(ranking: Ranking, parts: list[Ranking]) -> str:
    if any(map(_models, parts)) or any(standing.reason == GAPS for standing in ranking.standings):
        return f"The models have scores on different {ranking.unit}, so there is no overall winner."
    if all(standing.reason == FAILED for standing in ranking.standings if not standing.setting.is_baseline):
        return "Every model failed, so there is nothing to rank."
    return f"No model has a value for {ranking.metric_label}, so there is nothing to rank."


def _opening(board: Scoreboard, ranking: Ranking) -> str:
    over, focus = f"{ranking.units:,} {ranking.unit}", board.experiment.focus
    if ranking.reported:
        return f"In the figures reported for {over}, " if ranking.units > 1 else "In the reported figures, "
    if ranking.units > 1:
        sources = listing(board.label("source", name) for name in focus)
        return f"Over {over} ({sources}), " if focus else f"Over {over}, "
    return f"On {ranking.title}, " if ranking.gaps or focus else ""


def _size(ranking: Ranking, opening: str) -> str:
    """Several tasks may each have another largest size."""
    if ranking.size == WHOLE or ranking.reported or ranking.units > 1:
        return ""
    return f"{'with' if opening else 'With'} {counted(ranking.size, 'training item')}, "


def _scarcity(board: Scoreboard, ranking: Ranking) -> str:
    """What a test had to go on, if that is little."""
    if ranking.reported or ranking.units > 1:
        return f"{ranking.units} replicates" if ranking.unit == "replicates" and not ranking.decisive else ""
    task = board.results.tasks[ranking.data, ranking.task]
    rows = np.concatenate([split.test for split in task.splits])
    by_group = task.groups is not None and ranking.test == "permutation"
    count = len(np.unique(task.groups[rows] if by_group and task.groups is not None else rows))
    return counted(count, "group" if by_group else "test item") if count < FEW else ""


def _metric(ranking: Ranking) -> str:
    return f"mean {ranking.metric_label}" if ranking.units > 1 else ranking.metric_label


def _subject(opening: str, ranking: Ranking) -> str:
    return f"{f'{opening}the' if opening else 'The'} {_metric(ranking)} of {_models(ranking)[0].label}"


def _lead(opening: str, ranking: Ranking) -> str:
    top, *others = _models(ranking)
    if not others:
        return f"{_subject(opening, ranking)} is {ranking.number(top.mean)}"
    level = [standing.label for standing in (top, *others) if standing.place == top.place]
    extreme = "highest" if METRICS[ranking.metric].higher_is_better else "lowest"
    among = " of the models" if top.place != 1 else ""
    verb = "share" if len(level) > 1 else "has"
    score = f"{extreme} {_metric(ranking)}{among} ({ranking.number(top.mean)})"
    return f"{opening}{listing(level)} {verb} the {score}"


def _verdict(ranking: Ranking, parts: list[Ranking], scarce: str) -> str:
    (top, *others), baseline = _models(ranking), ranking.baseline
    behind = [standing for standing in others if standing.place != top.place]
    if baseline and baseline.place == 1:
        return f", which is no better than the baseline ({ranking.number(baseline.mean)})"
    if ranking.favoured:
        return f", but case by case the test favours {listing(one.label for one in ranking.favoured)}"
    if baseline in ranking.tied:
        if len(others) > 1 and (pair := ranking.pair(top, baseline)) and pair.p <= ALPHA:
            return ", but there is too little data to tell so many models apart"  # Alone, it would pass.
        return f", but can't be told apart from the baseline ({ranking.number(baseline.mean)})"
    if behind and ranking.decisive:
        return _against(ranking, behind)
    if behind and len(behind) == len(others) and parts and all(part.decisive for part in parts):
        return _record(top, parts)
    if behind and scarce:
        return ", but there is too little data to tell the models apart"
    if baseline:
        return f", against {ranking.number(baseline.mean)} for the baseline"
    return f", followed by {behind[0].label} ({ranking.number(behind[0].mean)})" if behind else ""


def _against(ranking: Ranking, behind: list[Standing]) -> str:
    tied = [standing.label for standing in behind if standing.mark]
    top = "it" if len(behind) == len(_models(ranking)) - 1 else "them"
    if not tied:
        rest = (
            f"all {len(behind):,} other models" if len(behind) > 2 else listing(one.label for one in behind)
        )
        return f", significantly ahead of {rest}"
    if len(tied) == len(behind) > 2:
        return f", but none of the other {len(tied):,} models can be told apart from {top}"
    return f", but {listing(tied)} can't be told apart from {top}"


def _record(top: Standing, parts: list[Ranking]) -> str:
    """Where no test spans the parts, the tests within them still speak."""
    beaten = [
        part.title
        for part in parts
        if any(name == top.name and losses for (name, _), (_, _, losses) in verdicts([part]).items())
    ]
    if beaten:
        return f", but another model is significantly better on {listing(beaten, 3)}"
    return f", and no model is significantly better on {'either' if len(parts) == 2 else 'any of them'}"


def _score(ranking: Ranking, rule: str) -> Iterator[str]:
    top, baseline = _models(ranking)[0], ranking.baseline
    interval = f"The 95% interval for {top.label}"
    if baseline and baseline.place != 1:
        pair, interval = ranking.pair(top, baseline), "Its 95% interval"
        test = f"; {p_value(pair.p_adjusted)}" if pair and ranking.decisive else ""
        side = "above" if top.mean > baseline.mean else "below"
        gap = f"{ranking.number(abs(top.mean - baseline.mean))} {side}"
        whose = f"the baseline, which {rule}"
        yield f"{top.label} scores {gap} {whose} ({ranking.number(baseline.mean)}{test})."
    if not isnan(top.low):
        yield f"{interval} runs from {ranking.number(top.low)} to {ranking.number(top.high)}."


def _mean_rank(ranking: Ranking) -> Iterator[str]:
    top, first = _models(ranking)[0], min(_models(ranking), key=lambda standing: standing.mean_rank)
    if ranking.decisive and first.mean_rank < top.mean_rank:
        yield f"By mean rank, {first.label} comes first ({first.mean_rank:.2f} against {top.mean_rank:.2f})."
    if ranking.friedman and ranking.friedman.p <= ALPHA and not any(pair.differs for pair in ranking.pairs):
        yield f"By Friedman's test the ranks differ ({p_value(ranking.friedman.p)}), but no single pair does."


def _winners(parts: list[Ranking]) -> Iterator[str]:
    wins: dict[str, list[str]] = {}
    for part in parts:
        firsts = [one for one in part.ranked if one.place == 1]
        for standing in firsts:
            wins.setdefault(standing.label, []).append(part.title + (" (shared)" if len(firsts) > 1 else ""))
    ordered = sorted(wins.items(), key=lambda win: -len(win[1]))
    if len(wins) == 1 and len(ordered[0][1]) == len(parts):
        yield f"{ordered[0][0]} comes first in each of the {len(parts):,} separate rankings."
    elif wins and (len(parts) > 4 or len(wins) > 4):
        often = listing(f"{label} ({len(titles):,})" for label, titles in ordered[:3])
        yield f"Of the {len(parts):,} separate rankings, first place goes most often to {often}."
    elif wins:
        yield from (f"{label} comes first for {listing(titles)}." for label, titles in ordered)


def _caution(ranking: Ranking, scarce: str) -> Iterator[str]:
    if ranking.favoured:
        yield "The test gives each case a like say, whereas a few large ones decide the mean."
        return
    if ranking.units == 1 and (far := [one for one in ranking.tied if one.high < ranking.ranked[0].low]):
        yield (
            f"With {counted(len(ranking.pairs), 'pair')} to correct for, the test is weak: it does not set "
            f"even {far[-1].label} ({ranking.number(far[-1].mean)}) apart."
        )
    if not ranking.decisive and len(_models(ranking)) > 1:
        yield "" if ranking.units > 1 and not ranking.test else ranking.method  # The caption has it too.
    elif ranking.tied and scarce:
        yield f"With {scarce}, there is too little data to show any but large differences."
    elif ranking.tied and ranking.test == "corrected_t" and (sets := ranking.pairs[0].samples) < FEW_SETS:
        yield f"With {sets} test sets, only large differences show; more folds or repeats would help."
    elif ranking.tied:
        yield "A difference that the test does not find may still exist."


def _curve(board: Scoreboard, ranking: Ranking) -> pd.Series:
    """The best model's mean at each size. It is empty unless all its tasks have the same sizes."""
    top, index, none = _models(ranking)[0].setting, board.index[~board.index.reported], pd.Series(dtype=float)
    if index["size"].nunique() < 2:
        return none
    rows = index[(index.features == top.features) & (index.model == top.model) & (index.params == top.params)]
    rows = rows[rows.data.isin(board.focused.data)]
    averages = average(board.score(rows, [ranking.metric]), ["size"])
    curve = averages.means.set_index("size")["mean"].dropna()
    is_even = averages.cases["mean"].count() == len(curve) * ranking.units
    return curve if len(curve) > 1 and is_even else none


def _course(ranking: Ranking, curve: pd.Series) -> str:
    metric = METRICS[ranking.metric]
    near = (curve - curve.iloc[-1]).abs().iloc[::-1].cummax() <= 0.02 * metric.unit(curve.tail(1))
    within = "2%" if metric.has_unit else "0.02"
    enough, most = near[near].index.min(), curve.index[-1]
    return (
        f"goes from {ranking.number(curve.iloc[0])} with {counted(curve.index[0], 'training item')} to "
        f"{ranking.number(curve.iloc[-1])} with {'all' if most == WHOLE else f'{most:,}'}"
        f"{f', and is within {within} of that from {enough:,} on' if enough < most else ''}"
    )


def _unranked(ranking: Ranking) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for standing in ranking.standings:
        if standing.reason not in ("", GAPS) and not standing.setting.is_baseline:
            labels.setdefault(standing.reason, []).append(standing.label)
    for reason, names in labels.items():
        cause = "a fit failed" if reason == FAILED else reason
        yield f"{listing(names)} {'are' if len(names) > 1 else 'is'} not ranked: {cause}."
