from pytest import approx

from reportgen.views.kit.charts import suits_log

ONE_RATIO = "curve: {where: {negatives_per_positive: 1, model: nb}}"


def test_a_curve_has_the_means_bands_and_single_runs(tags):
    drawn, rows = tags.draw(ONE_RATIO), tags.scores("sensitivity", model="nb", task="y 1:1")
    means, expected = drawn.points("mean").query("panel == 1"), rows.groupby("size").value
    assert list(means.x) == [6, 10, 20]
    assert list(means["mean"]) == approx(list(expected.mean()), abs=1e-5)
    assert list(means.high) == approx(list((expected.mean() + expected.std()).clip(0, 1)), abs=1e-5)
    assert sorted(drawn.points("run").query("panel == 1")["mean"]) == approx(sorted(rows.value), abs=1e-5)
    assert list(drawn.frame()["y 1:1"]) == approx(list(expected.mean()))


def test_the_last_panel_is_the_average_of_the_tasks(tags):
    drawn = tags.draw(ONE_RATIO)
    rows = tags.scores("sensitivity", model="nb").query("task in ['x 1:1', 'y 1:1']")
    tasks = rows.pivot_table("value", "size", "task")
    assert list(drawn.frame()["Average"]) == approx(list(tasks.mean(axis=1)))
    assert list(drawn.points("mean").query("panel == 2").spread) == approx(list(tasks.std(axis=1)), abs=1e-5)


def test_reported_curves_have_their_own_panels_labels_and_digits(tags):
    drawn = tags.draw("curve: {where: {task: [x, Test 2], model: nb}}")
    points = drawn.points("mean")
    theirs = points[points.x.isin([4, 100])]
    assert list(theirs["mean"]) == [0.11, 0.22, 0.33, 0.44]
    for column in ("panel", "series"):
        assert not set(theirs[column]) & set(points.drop(theirs.index)[column])
    published = drawn.panels["As reported"].frame("text")
    assert published.to_dict("list") == {"x": ["0.11", "0.22"], "Test 2": ["0.33", "0.44"]}


def test_the_whole_training_set_stands_at_its_count(genres):
    points = genres.draw("curve").points("mean")
    assert dict(zip(points["at"], points.x, strict=True)) == {"6": 6, "12": 12, "all": 40}


def test_a_swept_parameter_shows_only_its_own_values(clouds):
    values = clouds.draw("curve: {x: n_neighbors, lines: dimensions}").frame()
    rows = clouds.scores("accuracy", params='{"n_neighbors": 7}').query("data.str.contains('dimensions 2')")
    assert list(values.index) == ["1", "7", "11"]
    assert values.loc["7", "Dimensions: 2"] == approx(rows.value.mean())


def test_the_baseline_is_drawn_where_x_moves_it(tags):
    assert "Baseline" in set(tags.draw("curve: {x: negatives_per_positive}").points("mean").label)
    assert "Baseline" not in set(tags.draw("curve").points("mean").label)


def test_the_log_scale_is_for_values_that_it_spreads():
    assert suits_log([2, 5, 10, 20, 30, 50, 75, 100, 200, 300, 400, 500])
    assert not suits_log(range(1, 30))
    assert not suits_log([0, 1, 10, 100])


def test_data_sets_are_averaged_at_a_share_and_only_where_all_have_a_score(study):
    both = study("""
        data: {a: {builtin: iris, sizes: [6, 9, 0.5]}, b: {builtin: wine, sizes: [6, 0.5]}}
        models: [NearestCentroid]
        split: {folds: 2}
    """)
    means = both.scores("accuracy", model="NearestCentroid").groupby("size").value.mean()
    drawn = both.draw("curve: {average: data}")
    assert drawn.frame().iloc[:, 0].to_dict() == approx({"6": means[6], "50%": (means[38] + means[44]) / 2})
    assert list(drawn.points("mean").x) == [6, 41]
