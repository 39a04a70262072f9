"""Who is who: rosters, the identities that people go by, and the rules that match them up.

Nothing here stores anything. The gradebook calls `resolution.resolve` when a roster, work or a
decision of staff comes in, and keeps the answer.
"""
