"""The idiom study: word senses, Compositional LDA and how literal a phrase is.

study                                the order of work; `in_memory` runs it as `adnoun.study_idioms`
vocabulary, embedding                the known words, and their vectors
occurrences, contexts, documents     where phrases occur, and the words around them
word_model, phrase_model             the task for one word or phrase; all tasks share a `study_setup`
senses, number_of_senses, clda       the topic models, sampled by `gibbs` and `clda_sweep` using `simd`
score, directions                    the default score of a phrase and of a sentence
phrase_table, usages, summaries      the tables `phrases`, `usages` and `senses`
inputs, agreement                    the user's phrases, ratings and labels, and how the scores match them
"""
