"""`serve`: students submit, and staff review, mark and publish.

    request -> `visit` (who is it, and may they?) -> a page -> `desk` -> gradebook

An upload is in the gradebook before it is acknowledged. The queues hold nothing else, so after a
restart they are filled again from there. Its public checks and its grade come from separate runs,
and until staff publish, no page of a student's reads anything of the second.
"""
