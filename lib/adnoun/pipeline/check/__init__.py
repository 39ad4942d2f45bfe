"""What adnoun makes of a sample of a study's sources, found without Spark and without a workspace.

texts    the corpus: formats, languages, years, pairs, and what is left out
counts   the shards and count tables
"""
