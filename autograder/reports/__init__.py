"""Results rendered for people: grades.csv, score reports and the class report."""
