"""Truth and prediction are swapped in your R-squared. Use `model.score(X_test, y_test)`."""

# ruff: noqa: F821 (uses the notebook's earlier names)
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

X, y = penguins[["flipper_length_mm"]], penguins["body_mass_g"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
model = LinearRegression().fit(X_train, y_train)
test_r2 = r2_score(model.predict(X_test), y_test)
