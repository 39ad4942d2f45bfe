"""Learning from each period, predicting the next, and scoring the predictions.

period_loop                           the order of work, for `listed_models` and `predicted_periods`
bandwidth_search, ranker_training     what the models learn from earlier periods
questions, measures                   which pairs are eligible and novel; a noun's hits and distance
transition, period_batches, workers   the data for predicting one period, and its way to the workers
noun_scores, bootstrap, calibration   what is kept of a scored period, and the figures drawn from it
score_tables, prediction_tables       the tables of results, made with the help of `rows`
"""
