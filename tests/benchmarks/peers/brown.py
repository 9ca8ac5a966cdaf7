from loop import evaluate, read_brown
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

features = {
    "words": TfidfVectorizer(token_pattern=r"(\S+)/\S+", min_df=2),
    "style": TfidfVectorizer(token_pattern=r"(\S+)/\S+", min_df=0.75, use_idf=False),
    "tags": TfidfVectorizer(token_pattern=r"\S+/(\S+)", ngram_range=(1, 2)),
}
models = {"bayes": MultinomialNB(alpha=0.01), "svm": SVC(kernel="linear"), "forest": RandomForestClassifier()}
pipelines = {
    (first, last, "{}"): make_pipeline(vectorizer, model, memory="memory")
    for last, model in models.items()
    for first, vectorizer in features.items()
}
evaluate(pipelines, lambda data, task: read_brown("genres.csv"))
