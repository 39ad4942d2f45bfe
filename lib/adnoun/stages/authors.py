"""The counts of texts with their documents and authors, for the tasks of later steps."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from adnoun.corpus.authors import COLUMNS, Authors, choose_field
from adnoun.corpus.metadata import count_fields
from adnoun.counts.stored import CountsShare
from adnoun.counts.summing import BY_DOCUMENT
from adnoun.spark.driver_limits import fits_driver
from adnoun.spark.table_files import read_rows
from adnoun.stages.job import Job


def author_shares(job: Job) -> list[CountsShare] | None:
    """The counts, in shares whose rows also have a `document` and an `author`; None unless they are texts'.

    A share holds all the rows of its pairs. The step must need `corpus` too, where the counts are texts'.
    The first step that asks notes which field names the authors.
    """
    if "document_pairs" not in job.tables().keys:
        return None
    field = author_field(job)
    note = (
        f"Authors are told apart by the field {field}. A document without one counts as its own author."
        if field
        else "No field of the documents names an author, so each document counts as its own author. "
        "chaining.author_field can name such a field."
    )
    if not any(note in earlier.notes for earlier in job.upstream.values()):
        job.note(note)
    documents, _ = job.tables().files("documents")
    return [partial(_with_authors, uri, documents, field) for uri in job.tables().files("document_pairs")[0]]


def author_field(job: Job) -> str | None:
    """The field of metadata that names the authors, if there is one."""
    uris, _ = job.tables().files("documents")
    if fits_driver(job.settings, summed_rows=job.tables().dataset("documents").count_rows()):
        found = list(map(_fields_in, uris))
    else:
        found = job.in_tasks(_fields_in, uris)
    return choose_field(sum(found, Counter()), job.settings.chaining.author_field)


def _fields_in(uri: str) -> Counter[str]:
    return count_fields(read_rows([uri], ["metadata"]))


def _with_authors(uri: str, documents: list[str], field: str | None) -> Iterator[pa.RecordBatch]:
    rows = pa.Table.from_batches(read_rows([uri], BY_DOCUMENT.names))
    authors = Authors.read(read_rows(documents, COLUMNS), field)
    yield from rows.append_column("author", authors.of(rows)).to_batches()
