"""The tests and intervals that have a closed form. All p-values are two-sided."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy  # Its submodules load on first use, which a run that tests nothing never pays for.
from numpy.typing import NDArray

from reportgen.results.records import Floats

ALPHA = 0.05
MOST_EXACT = 100  # data sets, beyond which the normal approximation serves
DIGITS = 12  # Scores that agree this far differ only by rounding.


class Significance(NamedTuple):
    statistic: float
    p: float


@dataclass(frozen=True)
class Friedman:
    chi2: float
    f: float  # Iman and Davenport's; infinite if all data sets rank alike
    p: float
    critical_difference: float  # Nemenyi's


def rounded(values: Any, like: Any = None) -> Floats:
    """To `DIGITS` significant digits of `like`, by default of each value, so that no unit is too small."""
    size = np.abs(values if like is None else like)
    scale = 10 ** np.ceil(np.log10(np.where(size > 0, size, 1)))
    return np.asarray(np.round(values / scale, DIGITS) * scale)


def subtracted(first: Floats, second: Floats) -> Floats:
    """Differences that are equal but for rounding come out equal."""
    return rounded(first - second, np.nanmax(np.abs([first, second]), initial=0))


def smallest_p(units: int) -> float:
    """Of a test that flips the signs of so many units."""
    return math.ldexp(1, 1 - units)


def t_test(difference: float, error: float, degrees: float) -> Significance:
    """Without a standard error there is no t, and a difference is left to another test."""
    if error == 0:
        return Significance(math.nan, math.nan) if difference else Significance(0.0, 1.0)
    return Significance(difference / error, float(2 * scipy.special.stdtr(degrees, -abs(difference / error))))


def corrected_t(differences: Floats, test_to_train: float, degrees: float) -> Significance:
    """Nadeau and Bengio 2003."""
    mean = float(rounded(differences.mean(), np.abs(differences).max()))
    return t_test(mean, standard_error(differences, test_to_train), degrees)


def standard_error(values: Floats, test_to_train: float = 0) -> float:
    """Of the mean. Overlapping training sets add the second term."""
    return math.sqrt(1 / len(values) + test_to_train) * float(
        rounded(values.std(ddof=1), np.abs(values).max())
    )


def t_margins(errors: Any, degrees: Any) -> Floats:
    """From each estimate to the two ends of its 95% interval."""
    return np.outer(scipy.special.stdtrit(degrees, 1 - ALPHA / 2) * np.asarray(errors), [-1, 1])


def welch(variances: Floats, degrees: Sequence[float]) -> tuple[Floats, Floats]:
    """The standard errors and Satterthwaite's degrees of freedom, from sources of variance x estimates."""
    total, spread = variances.sum(axis=0), (variances**2 / np.c_[list(degrees)]).sum(axis=0)
    return np.sqrt(total), np.divide(total**2, spread, out=np.ones(len(total)), where=spread > 0)


def wilson(share: float, items: int) -> tuple[float, float]:
    pull = float(scipy.special.ndtri(1 - ALPHA / 2)) ** 2 / items
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)


def mcnemar(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> Significance:
    """Exact, on which items each got right. The statistic is the smaller discordant count."""
    fewer, more = sorted([int((first & ~second).sum()), int((second & ~first).sum())])
    return Significance(fewer, min(1.0, float(2 * scipy.special.bdtr(fewer, fewer + more, 0.5))))


def paired_shares(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> tuple[float, float]:
    """The interval of the difference of two shares of the same items (Bonett and Price 2012)."""
    ahead, behind = (
        (np.sum(one & ~other) + 1) / (len(first) + 2) for one, other in ((first, second), (second, first))
    )
    margin = float(scipy.special.ndtri(1 - ALPHA / 2)) * math.sqrt(
        (ahead + behind - (ahead - behind) ** 2) / (len(first) + 2)
    )
    return ahead - behind - margin, ahead - behind + margin


def wilcoxon(differences: Floats) -> Significance:
    """Zeros keep their ranks and give half to each side, as in Demšar 2006. Ties leave it exact."""
    differences, count = rounded(differences, np.abs(differences).max()), len(differences)
    if count > MOST_EXACT:
        return Significance(*map(float, scipy.stats.wilcoxon(differences, zero_method="zsplit")))
    doubled = np.rint(2 * signed_ranks(differences)).astype(int)
    total, lead = np.abs(doubled).sum(), abs(doubled.sum())
    chances = np.eye(1, total + 1)[0]  # of each sum of the positive ranks, when every sign is a coin's
    for rank in np.abs(doubled):
        chances = (chances + np.roll(chances, rank)) / 2
    p = min(float(chances[np.abs(2 * np.arange(total + 1) - total) >= lead].sum()), 1.0)
    return Significance(float(count * (count + 1) - lead) / 4, p)


def signed_ranks(differences: Floats) -> Floats:
    return np.asarray(scipy.stats.rankdata(np.abs(differences)) * np.sign(differences))


def subsets(units: int) -> Floats:
    """A row of zeros and ones for each."""
    return (np.arange(2**units)[:, None] >> np.arange(units) & 1).astype(float)


def mean_ranks(scores: Floats) -> Floats:
    """Of each column over the rows. The highest score has rank 1."""
    return np.asarray(scipy.stats.rankdata(-rounded(scores), axis=1).mean(axis=0))


def friedman(ranks: Floats, data_sets: int) -> Friedman:
    """From the mean ranks, with no correction for ties, as in Demšar 2006."""
    k, n = len(ranks), data_sets
    chi2 = 12 * n / (k * (k + 1)) * float(((ranks - (k + 1) / 2) ** 2).sum())
    rest = round(n * (k - 1) - chi2, 8)
    f = (n - 1) * chi2 / rest if rest else math.inf
    # No outcome is rarer than all data sets agreeing, whatever the F approximation says.
    p = max(float(scipy.special.fdtrc(k - 1, (k - 1) * (n - 1), f)), math.exp((1 - n) * math.lgamma(k + 1)))
    q = float(scipy.stats.studentized_range.ppf(1 - ALPHA, k, math.inf))
    return Friedman(chi2, f, p, q * math.sqrt(k * (k + 1) / (12 * n)))


def holm(p: Floats) -> Floats:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def can_reject(smallest_p: float, models: int) -> bool:
    """Whether a test could rule a model out, which takes a one-sided p of `ALPHA` over its rivals."""
    return smallest_p / 2 * max(models - 1, 1) <= ALPHA
