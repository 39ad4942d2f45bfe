"""The chaining study: which adjectives will a noun attract next?

    history ─► past, questions ─► transition ─► block ─► models ─► ranking ─► results

`study` drives it, and `api` runs it on values in memory.
"""
