"""`serve`: students submit, and staff review, mark and publish.

    request -> auth (who is it?) -> a function in routes/ -> gradebook -> a template

An upload is in the gradebook before it is acknowledged, and `queue` only gives threads to what
the gradebook has queued, so a restart loses nothing. An upload's public checks and its grade come
from separate runs. Until staff publish, no page of a student's reads anything of the second.
"""
