from loop import evaluate, read_brown
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

pipeline = make_pipeline(TfidfVectorizer(token_pattern=r"(\S+)/\S+"), SVC(kernel="rbf", C=10))
evaluate({("words", "svm", "{}"): pipeline}, lambda data, task: read_brown("genres.csv"))
