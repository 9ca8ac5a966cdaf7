from loop import evaluate, read_brown
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

pipeline = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(2, 3), min_df=2), LinearSVC())
evaluate({("words", "svm", "{}"): pipeline}, lambda data, task: read_brown("genres.csv"))
