"""Items and replies, from and to disk.

Reading has three layers. `rows/` turns a file of any format into rows. `harnesses/` finds the question, the label and
the replies in a row. `records.py` and the modules beside it make items of those.
"""
