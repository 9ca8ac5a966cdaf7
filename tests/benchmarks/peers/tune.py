from loop import evaluate, read_brown
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

pipeline = make_pipeline(CountVectorizer(token_pattern=r"(\S+)/\S+"), MultinomialNB(), memory="memory")
grid = {"countvectorizer__min_df": [1, 5], "multinomialnb__alpha": [0.01, 0.1, 1]}
search = GridSearchCV(pipeline, grid, cv=StratifiedKFold(5, shuffle=True, random_state=0))
evaluate({("words", "bayes", "{}"): search}, lambda data, task: read_brown("genres.csv"))
