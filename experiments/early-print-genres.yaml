title: Genres of early printed books
description: |
  After the Humanities Digital Workshop (2016), which told genres of EEBO-TCP texts with naive Bayes, from bigrams of XML
  tags and from 100 topics. Its report gives the method and open questions, but no scores.

  We use 1,016 texts of the Text Creation Partnership in two XML dialects, kept apart because genre goes with dialect.
  Genres come from the cataloguers' subject headings, which stand in the header and reach no feature. In *Navigations* each
  genre is set against as many untagged texts. *P5* has too few of those, so there it is set against the rest. **Untagged does
  not mean known to be of another genre**, so some negatives may be wrong, and the scores too low.

data:
  navigations: &navigations
    label: Navigations
    path: data/eebo-tcp/navigations
    download: {registry: sources/eebo-tcp-navigations.txt}
    tasks: &large
      one_vs_rest:
        Broadsides: ["*broadside*"]
        Poetry: ["*poetry*", "*poems*"]
      negatives: &untagged
        without: ["*sermon*", "*broadside*", "*poetry*", "*poems*", "*ballad*", "*drama*", "*almanac*", "*proclamation*", "*catechism*"]
      negatives_per_positive: 1
  p5: &p5
    label: P5
    path: data/eebo-tcp/p5
    download: {registry: sources/eebo-tcp-p5.txt}
    tasks:
      one_vs_rest: {Sermons: ["*sermon*"], Drama: ["*drama*"]}
      negatives_per_positive: 1
  navigations_small:
    <<: *navigations
    label: Small genres in Navigations
    split: leave_one_out
    tasks:
      one_vs_rest: {Ballads: ["*ballad*"], Proclamations: ["*proclamation*"]}
      negatives: *untagged
      negatives_per_positive: 1
  p5_small:
    <<: *p5
    label: Small genres in P5
    split: leave_one_out
    tasks:
      one_vs_rest: {Almanacs: ["*almanac*"], Catechisms: ["*catechism*"]}
      negatives_per_positive: 1
  shares:
    <<: *navigations
    label: Navigations at other shares
    tasks:
      <<: *large
      negatives_per_positive: [0.5, 1, 2, 5]

target: subjects
split: {method: holdout, test_size: 0.3, repeats: 10}

features:
  bigrams:
    label: Tag bigrams
    column: markup
    steps: [TagNgrams, {VarianceThreshold: {threshold: 0.05}}, Normalizer]
  markup:
    label: Markup
    union: [bigrams]
    steps: [{PCA: {n_components: 0.95}}]
  runs_once:
    label: Markup with runs counted once
    column: markup
    steps: [{TagNgrams: {collapse_runs: true}}, {VarianceThreshold: {threshold: 0.05}}, Normalizer, {PCA: {n_components: 0.95}}]
  topics:
    label: Topics
    data: [navigations, p5]
    column: text
    steps: [{CountVectorizer: {min_df: 5, max_df: 0.8}}, {LatentDirichletAllocation: {n_components: 100}}]
  both:
    label: Markup and topics
    union: [markup, topics]

models:
  bayes: {label: Naive Bayes, steps: [GaussianNB], features: [markup, runs_once, topics, both]}

metrics: [balanced_accuracy, accuracy, precision, recall]
focus: [navigations, p5]

report:
  - text:
      title: What came out
      text: |
        **Markup alone tells much.** It scores from 0.63 for broadsides to 0.99 for poetry. Topics do better only for
        broadsides. Both together, as the workshop used them, score about as topics alone do.

        **Counting a run of one tag once helps**, as the workshop expected: from 0.63 to 0.76 for broadsides, which is
        significant, and from 0.75 to 0.92 for drama, which is not, with 42 texts.

        **The small genres are too small to rank.** Under leave-one-out they score from 0.727 to 0.955, but with 16 to 22 texts
        each, the two ways of counting can't be told apart.
  - table:
      title: Large genres, on ten 70/30 splits
      rows: [data, task]
      columns: features
      metrics: balanced_accuracy
      where: {data: [navigations, p5]}
  - table:
      title: Small genres, by leave-one-out
      rows: [data, task]
      columns: features
      metrics: balanced_accuracy
      where: {data: [navigations_small, p5_small]}
  - text: |
      The workshop warned that the make-up of the set affects the scores, and it does. From half an untagged text per tagged
      one to five, precision for broadsides falls from 0.83 to 0.37 with plain markup, while balanced accuracy stays between 0.63 and 0.68.
      A score means little without the share that it was measured at.
  - curve:
      title: The share of untagged texts
      x: negatives_per_positive
      metrics: [balanced_accuracy, precision, recall]
      where: {data: shares, model: bayes}
  - text: |
      Tag bigrams vary along few directions: 9 to 31 components hold 95% of their variance. The 100 topics need 21 to 66.
  - projection: {where: {data: [navigations, p5], features: [bigrams, topics]}}
