title: Which features reveal genre
description: |
  After Kim and Ross (2008), who crossed three types of features with three methods on 103 and 494 PDFs in six genres.
  *Image* is the first page as a grid of inked and blank cells, *Style* the frequencies of the words found in at least 75%
  of some genre's documents, and *Words* a bag of words.

  Their corpora are not available. We use 124 public PDFs, whose genre follows from where each was published, and the
  Brown corpus (Francis and Kučera), each whole and at a fifth of its training size. The grid of 62 × 62 is our choice.

data:
  pdfs: &pdfs
    label: PDFs in random folds
    path: data/pdf-genres
    metadata: sources/pdf-genres.csv
    download: {registry: sources/pdf-genres.txt}
    target: genre
    slices: [publisher]
  publishers:
    <<: *pdfs
    label: PDFs of unseen publishers
    split: {method: leave_one_out, groups: publisher}
  brown:
    label: Brown corpus
    path: data/brown/brown.zip/brown
    metadata: {path: data/brown/brown.zip/brown/cats.txt, columns: [file, genre]}
    download: {registry: sources/brown.txt}
    target: genre

features:
  image:
    label: Image
    data: [pdfs, publishers]
    column: page
    steps: [{PageGrid: {rows: 62, columns: 62}}]
  style:
    label: Style
    column: text
    # The letters that open each token. That drops Brown's tags, as in "jury/nn".
    steps: [{CommonWords: {share: 0.75, token_pattern: &words '(?<!\S)[^\w\s/]*([^\W\d_]+)'}}, MaxAbsScaler]
  words:
    label: Words
    column: text
    steps: [{CountVectorizer: {token_pattern: *words, min_df: 2}}]

models:
  bayes: {label: Naive Bayes, steps: [MultinomialNB]}
  svm: {label: SVM, steps: [TfidfTransformer, LinearSVC]}
  forest: {label: Random forest, steps: [RandomForestClassifier]}

sizes: [0.2, all]
metrics: [accuracy, f1]
focus: publishers

report:
  - text:
      title: What came out
      text: |
        **Random folds flatter the PDFs.** Every combination scores 0.97 or more, since documents of one publisher share a
        template. With each publisher held out in turn, accuracy falls to between 0.185 and 0.605. A quarter of that test can't
        be won: all forms have one publisher, so no training set holds a form when forms are tested.

        **The publication's best methods don't carry over.** It found naive Bayes best for images, and SVM and random forest
        better than naive Bayes for style. Here the three methods are close on images. On Brown's style features naive Bayes
        leads, though not significantly. For words on Brown, naive Bayes and SVM both reach 0.52.
  - table:
      title: Accuracy by feature type and method
      metrics: accuracy
      rows: features
      columns: model
      where: {size: all}
  - text: |
      As in the publication, words gain most from five times the data: here 0.09 to 0.12, against its 0.328. Images gain
      0.06 to 0.07, against its 0.036. It also found SVM and random forest to gain more than naive Bayes. That holds for unseen
      publishers, but on Brown naive Bayes gains most.
  - table: {title: What each feature type gains from more data, metrics: accuracy, gap: size, rows: features, average: model}
  - table: {title: What each method gains from more data, metrics: accuracy, gap: size, rows: model, average: features}
  - per_class:
      title: Precision and recall of each feature type's best method
      metrics: [precision, recall]
      best: model
      where: {size: all}
  - confusion:
      title: Confusion, belief and error impact
      best: model
      where: {size: all, data: [publishers, brown]}
      show: [chart, belief, error_impact]
  - slices: {title: Accuracy on each unseen publisher, metrics: accuracy, best: model, where: {size: all, data: publishers}}
