"""The columns that a search derived, as a scorer carries them to rows that lack them."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Floats
from disjunct.expressions.sources import Sources
from disjunct.table.schema import Column, Schema
from disjunct.table.table import Table


@dataclass(frozen=True)
class Found:
    """Each fold finds its own, which take the place of any that another search left in a table."""

    given: Schema = ()  # the columns that the search was given; none, if it was not to derive any
    columns: tuple[Column, ...] = ()

    def in_values(self, values: Floats) -> Floats:
        if not self.given:
            return values
        n_given = len(self.given)
        if not self.columns:
            return values[:n_given]
        schema = (*self.given, *self.columns)
        extended = np.empty((len(schema), values.shape[1]))
        extended[:n_given] = values[:n_given]
        sources = Sources(schema, range(n_given, len(schema)))
        return sources.completed(extended, sources.inputs(extended))

    def in_table(self, table: Table) -> Table:
        if not self.given:
            return table
        schema = (*self.given, *self.columns)
        return replace(table, schema=schema, values=self.in_values(table.values))


AS_GIVEN = Found()


def before_search(schema: Schema) -> Schema:
    """Without any columns that a search found."""
    return tuple(each for each in schema if not (each.expression and each.expression.is_found))
