"""The pages and forms, a module for each part of the app."""
