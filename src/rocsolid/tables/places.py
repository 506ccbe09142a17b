"""Where a cell is. It takes a second look at the column, so it is only for a suspect."""

import numpy as np

from rocsolid.results.errors import quoted
from rocsolid.results.language import tr
from rocsolid.tables.cells.arrow import distinct_cells
from rocsolid.tables.formats.opening import Parts


def first_place(table: Parts, column: str, cell: str) -> str:
    """Where a cell first occurs, as "in data.csv, line 6, column 'label'"."""
    for reader, constants in table.parts:
        if constants.get(column) == cell:
            return tr("in {table}", table=reader.name)
        for piece in reader.pieces([reader.names.index(column)]) if column in reader.names else ():
            batch = piece()
            distinct, codes = distinct_cells(batch.columns[0])
            same = np.array([text.strip() == cell for text in reader.decode(distinct, column)])
            if same.any():
                row = int(same[codes].argmax())
                return tr(
                    "in {table}, {place}, column {column}",
                    table=reader.name,
                    place=batch.place(row),
                    column=quoted(column),
                )
    # Only the first rows of a cluster's frame are at hand.
    return tr("in column {column}", column=quoted(column))
