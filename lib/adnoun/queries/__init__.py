"""Questions about a finished run. The commands, the report and the Python API all ask them here.

predict, explain, spread, history   questions about the chaining study and the counts
examples, senses, detect            questions about the texts and the idiom study
answer, spelling                    what all answers share; from a typed word to the stored one
opening, run_contents, sql          opening a workspace; reading a run's facts, vectors and tables
"""
