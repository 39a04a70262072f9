"""Your model has seen the test rows. Fit it to `X_train` and `y_train` alone."""

# ruff: noqa: F821 (uses the notebook's earlier names)
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

X, y = penguins[["flipper_length_mm"]], penguins["body_mass_g"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
model = LinearRegression().fit(X, y)
test_r2 = model.score(X_test, y_test)
