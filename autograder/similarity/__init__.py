"""Finds pairs of students whose work is unusually alike, for a person to judge.

`works` gathers what each student handed in, `fingerprints` reduces it to hashes that a disguise
leaves alone, `ranking` weighs the hashes that two share, and `passages` finds them in the text.
"""
