"""Finding sources of counts that hold the same occurrences, and would count them twice.

`search` compares the sources by `samples` of their rows, and `evidence` says when agreement is no chance.
"""
