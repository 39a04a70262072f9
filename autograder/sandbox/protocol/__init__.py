"""The closed encoding in which values leave a student's process."""
