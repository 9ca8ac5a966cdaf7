title: How many news stories an SVM needs
description: |
  After the Humanitarian FOSS Summer Institute (2008), which trained LIBSVM on 2 to 500 stories of Reuters-21578 and
  reported sensitivity and specificity in four tests. Their topics, kernel and class balance are not known. Here a linear
  SVM learns *earn*, *acq*, *crude* and *grain* on the ModApte split, from their features: words of more than three
  letters, weighted by tf × log(N/df). We also scale each story to unit length.

  The stories are Reuters Ltd.'s, for research use only. Staff of Reuters and Carnegie Group labelled them, and David Lewis
  prepared the collection.

data:
  natural: &reuters
    label: Natural class shares
    path: data/reuters21578
    format: reuters
    download: {registry: sources/reuters21578.txt}
    where: {topics_flag: YES}
    require: [body]
    sizes: &sizes [2, 5, 10, 20, 30, 50, 75, 100, 200, 300, 400, 500]
  balanced:
    <<: *reuters
    label: Balanced training sets
    sizes: {train: *sizes, balance: true}

target: topics
tasks: {one_vs_rest: [earn, acq, crude, grain]}
split: {method: column, column: lewis_split, train: TRAIN, test: TEST, repeats: 5}

features:
  words:
    label: Words of more than three letters
    column: body
    steps: [{CountVectorizer: {token_pattern: '[a-z]{4,}'}}, {PlainIdf: {norm: l2}}]

models:
  svm: {label: Linear SVM, steps: [{SVC: {kernel: linear}}]}

scores: sources/hfoss-2008.csv
metrics: [balanced_accuracy, sensitivity, specificity]
focus: natural

report:
  - text:
      title: What came out
      page: Summary
      text: |
        **With the topics' natural shares, the published shape comes back.** From 10 stories on, specificity is 1.00 on
        average, and only sensitivity is left to grow: from 0.06 to 0.54 at 500 stories. The published average has the same
        shape at a higher level, from 0.32 to 0.81, with specificity 0.98 or more.

        **The rare topics hold it down.** At 500 stories, sensitivity is 0.89 for *earn*, but 0.15 for *crude*, which is
        one training story in 25.

        **Balanced training sets close the gap.** They reach a sensitivity of 0.85 with 10 stories (5 can't be halved, hence the dip there). At 500, sensitivity is 0.96
        and specificity 0.95. So the curve depends on the class balance at least as much as on the number of stories, and the
        published figures can't be matched more closely without knowing theirs.
  - curve: {x: size, metrics: [sensitivity, specificity], lines: [data], headline: true}
