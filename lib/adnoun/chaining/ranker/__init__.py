"""The learned model. `evaluation.ranker_training` collects its examples and trains it for each period.

model      draws up each noun's shortlist of adjectives, and scores it
features   describes a pair by numbers, among them the low-rank `factors` of the counts
network    turns those numbers into a probability
"""
