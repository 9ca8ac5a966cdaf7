import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from reportgen.analysis.inference import significance


def test_corrected_t_without_overlap_is_the_paired_t_test():
    differences = np.random.default_rng(0).normal(0.5, 1, 12)
    assert significance.corrected_t(differences, 0, 11) == pytest.approx(
        tuple(stats.ttest_1samp(differences, 0))
    )


def test_corrected_t_counts_the_differences_and_not_the_items():
    outcome = significance.corrected_t(np.array([1.0, 2, 3, 4, 5]), 20 / 80, 4)
    t = 3 / np.sqrt((1 / 5 + 1 / 4) * 2.5)
    assert outcome == pytest.approx((t, 2 * stats.t.sf(t, 4)))


def test_corrected_t_without_variance_is_never_certain():
    assert significance.corrected_t(np.zeros(10), 1 / 9, 9) == (0, 1)
    assert np.isnan(significance.corrected_t(np.array([0.3 - 0.2, 0.2 - 0.1, 0.1]), 1 / 2, 2).p)


@pytest.mark.parametrize(("only_first", "only_second"), [(121, 59), (0, 0), (3, 3), (0, 7)])
def test_mcnemar_is_exact(only_first, only_second):
    counts = [101, only_first, only_second, 33]
    outcome = significance.mcnemar(
        np.repeat([True, True, False, False], counts), np.repeat([True, False, True, False], counts)
    )
    expected = mcnemar(np.reshape(counts, (2, 2)), exact=True)
    assert outcome == pytest.approx((expected.statistic, expected.pvalue))
    assert only_first != 121 or outcome.p == pytest.approx(4.4344e-06, rel=1e-4)


@pytest.mark.parametrize("count", [6, 8, 15, 120])
def test_wilcoxon_agrees_with_scipy_under_ties_and_zeros(count):
    differences = np.random.default_rng(count).integers(-2, 5, count) / 10
    signed = stats.rankdata(np.abs(differences)) * np.sign(differences)
    statistic, p = stats.wilcoxon(differences, zero_method="zsplit")
    if count < 100:  # SciPy approximates from 14 on, so every choice of signs is tried.
        exact = {"permutation_type": "samples", "n_resamples": np.inf}
        p = stats.permutation_test([signed], np.sum, **exact).pvalue
    assert significance.wilcoxon(differences) == pytest.approx((statistic, p))
    assert significance.wilcoxon(0 * differences).p == 1


def test_holm_and_wilson_agree_with_statsmodels():
    p = np.array([0.04, 0.001, 0.5, 0.012, 0.012, 1])
    assert significance.holm(p) == pytest.approx(multipletests(p, method="holm")[1])
    for hits in (0, 17, 40):
        assert significance.wilson(hits / 40, 40) == pytest.approx(
            proportion_confint(hits, 40, method="wilson")
        )


def test_friedman_survives_rankings_that_all_agree():
    outcome = significance.friedman(np.array([1.0, 2, 3]), 6)
    assert (outcome.chi2, outcome.f, outcome.p) == pytest.approx((12, np.inf, 6**-5))


def test_friedman_gives_the_figures_of_demsar_2006(real_data):
    """JMLR 7, Table 6 and section 3.2.2."""
    ranks = pd.read_csv(real_data / "score-tables/demsar2006_table6_ranks.csv", index_col=0).to_numpy()
    mean_ranks = significance.mean_ranks(-ranks)
    outcome = significance.friedman(mean_ranks, len(ranks))
    assert mean_ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert (outcome.chi2, outcome.f, outcome.critical_difference) == pytest.approx(
        (9.28, 3.69, 1.25), abs=5e-3
    )
