from loop import evaluate, read_brown
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

pipeline = make_pipeline(CountVectorizer(token_pattern=r"(\S+)/\S+"), MultinomialNB())
evaluate({("words", "bayes", "{}"): pipeline}, lambda data, task: read_brown("genres.csv"))
