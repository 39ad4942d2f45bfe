"""Small things that every layer uses.

errors, accidents            failures that a user can mend, and the machine's failures as such messages
words, years, periods        a word's spelling, the year in a date, and the periods that years fall into
pair_batches                 the columns of counted pairs, adding them up, and what reading a source found
urls, fingerprint            URLs without their credentials; stable keys for settings and inputs
dotted_names                 nested settings as flat ones
wording, console, templating phrases for messages, the terminal, and HTML
ragged, grouping             lists of lists as flat arrays; items in groups of a bounded size
tasks, this_process          work that waits for other work, and running it without Spark
sampling, many_tests         samples in which an item's chance grows with its size; adjusted p-values
compiled, correlation        how hot loops are compiled; Spearman's correlation
"""
