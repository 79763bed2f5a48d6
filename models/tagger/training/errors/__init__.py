"""Makes learners' errors in correct sentences, with the labels that undo them.

The rates were estimated from the development sets of CoNLL-13, JFLEG, ErAConD and CWEB, then
raised for the errors that a sentence gives away, since those teach the most per word.
"""
