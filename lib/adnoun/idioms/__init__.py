"""The idiom study: word senses, Compositional LDA and how literal a phrase is.

study, passes                        the order of work; `in_memory` runs it as `adnoun.study_idioms`
method, use_reader, own_classifier   which encoder is used, and its classifier of literal uses
vocabulary, embedding                the known words, and their vectors
occurrences, written_forms           where phrases occur, and how they are written
contexts, documents                  the words around them
word_model, phrase_model             the task for one word or phrase; all tasks share a `study_setup`
senses, number_of_senses, clda       the topic models, sampled by `gibbs` and `clda_sweep` using `simd`
score, directions                    the corpus's own score of a phrase and of a sentence
use_sample, weights, verdicts        the uses that the encoder reads, and how the two scores are combined
phrase_table, usages, labelling      the tables `phrases` and `usages`, and labels for any other sentence
sense_clusters, word_senses          the encoder's senses
summaries, sense_tables              the words and sentences that name a sense, and the tables of senses
through_time, figurative_share       a phrase's history
inputs, agreement                    the user's phrases, ratings and labels, and how the scores match them
phrase_pairs                         the counted pair that each phrase stands for
"""
