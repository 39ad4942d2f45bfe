"""Questions about a finished run. The commands, the report and the Python API all ask them here.

predict, explain, spread, history   questions about the chaining study and the counts
examples, senses, detect            questions about the texts and the idiom study
frequency, partners, word_counts    how often words occur; a word's partners; the counts behind both
passage, documents, ranking         a sentence in its context; the lists of documents and of idioms
adjective_scores, leaps, transfer   the results of the step extensions, found through extension_facts
contrast, contrast_ranking          the pairs that tell two parts apart; their figures and order
contrast_parts, contrast_counts     those parts' counts, from texts and from the table `counts`
robustness                          the figures of a study's variants
completion                          the words that begin with what was typed
corpus_search, occurrences          searching the sentences; the places of a phrase or of a counted pair
sentence_index, line_order          sentences in memory; the orders of a concordance
holding, caching                    reading a run once for many questions; bounded caches
detector, detect_table              labelling any sentence, or a table of them, with or without a run
figurative_history, run_labeller    a phrase's figurative share over time; a run's way of labelling
check                               the answer of `adnoun check`, which needs no run
answer, spelling                    what all answers share; from a typed word to the stored one
inflections, phrase_forms           a word's forms in a run's texts; a counted pair as a written phrase
given_sentence                      a sentence that the user types
opening, run_contents, sql          opening a workspace; reading a run's facts, vectors and tables
"""
