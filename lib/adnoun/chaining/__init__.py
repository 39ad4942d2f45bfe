"""The chaining study: which adjectives will a noun attract next?

study            the whole study; `in_memory` runs it without Spark, as `adnoun.evaluate`
adjective_sets   the sets of adjectives to predict
models/          the paper's models, and the base class of a user's own
ranker/          our learned model
evaluation/      choosing bandwidths, predicting each period, and scoring the predictions
surprise         how surprising each novel pair was, beside how literal it is
"""
