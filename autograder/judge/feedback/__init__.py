"""What a student reads about a failed test."""
