"""Splits the whole table, and then picks the columns."""

# ruff: noqa: F821 (uses the notebook's earlier names)
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

train, test = train_test_split(penguins, test_size=0.2, random_state=42)
X_train, X_test = train[["flipper_length_mm"]], test[["flipper_length_mm"]]
y_train, y_test = train["body_mass_g"], test["body_mass_g"]
model = LinearRegression().fit(X_train, y_train)
test_r2 = r2_score(y_test, model.predict(X_test))
