# yaml-language-server: $schema=schema.json
{% if data %}
data: {{ data | quoted }}
{% if target %}
target: {{ target | quoted }}
{% endif %}
{% else %}
# For your own data, give its path and the column to predict:
#   data: data/penguins.csv
#   target: species
data: {builtin: wine}
{% endif %}

# That is enough for a full report on common models, whether the target holds classes or numbers.
# To choose for yourself (for numbers, with SVR and RandomForestRegressor):
# title: Which model is best
# models:
#   svm: [StandardScaler, {SVC: {C: 10}}]
#   forest: RandomForestClassifier
# split: {folds: 10, repeats: 3}
# sizes: [0.25, 0.5, all]
