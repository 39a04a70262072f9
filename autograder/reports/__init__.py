"""Results rendered for people: grades.csv, feedback pages and the class report."""
