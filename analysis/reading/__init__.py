"""Read eye-tracking files into a table with a row for each reader and word.

Start at `load` in loader.py, which calls the stages in this order:

    files.py, formats/      find the files, and read their cells
    naming.py               gives the columns our names (columns.py) and types (values.py, cells.py)
    join.py                 adds side tables, and recodes condition codes into factors
    selection.py            leaves out the readers and trials that the study does not want
    fixations.py            puts fixations in time order, and merges short ones
    assignment.py           assigns fixations to words (areas.py, segmentation.py)
    measures.py             computes each measure
    conventions.py          checks the table, and tidies measures that another program computed
    exclusions.py           empties values, for example beyond limits or near a blink

regions.py then selects target regions. options.py has the settings of all these stages.
"""
