"""Adjective-noun counts. `by_period` sums them by period, as sparse matrices."""
