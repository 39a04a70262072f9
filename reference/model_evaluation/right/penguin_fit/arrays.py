"""Works on NumPy columns."""

# ruff: noqa: F821 (uses the notebook's earlier names)
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

X = penguins["flipper_length_mm"].to_numpy().reshape(-1, 1)
y = penguins["body_mass_g"].to_numpy().reshape(-1, 1)
X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=0.8, random_state=42)
model = LinearRegression().fit(X_train, y_train)
test_r2 = model.score(X_test, y_test)
