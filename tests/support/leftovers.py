"""What killed runs leave in a workspace, and a user's files that look much the same."""

import io
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

from adnoun.spark.table_files import write_file

KEY = "0123456789abcdef0123"
SPARK_NAME = "part-00000-3f2a9c1e-7b4d-4e8a-9c6f-0d1e2f3a4b5c-c000.snappy.parquet"


def parquet_bytes(rows):
    buffer = io.BytesIO()
    pq.write_table(rows, buffer)
    return buffer.getvalue()


def leave_leftovers(run):
    """Write what runs killed at several moments leave, and return its paths inside the workspace."""
    store, pairs, counts = run.store, run.arrow("pairs"), run.arrow("counts")
    # Tasks that ended before the commit: of a part that was never finished, and of one that later was.
    left = [write_file(store.location("pairs"), key, [pairs]).path for key in (KEY, run.keys["pairs"][0])]
    paths = {f"pairs/{path}" for path in left}
    # Rows that were committed, but that no ledger names.
    key = f"{KEY}-{uuid.uuid4().hex[:6]}"
    store.append("counts", counts.append_column("output", pa.repeat(key, len(counts))))
    paths |= {f"counts/output={key}/{uri.rpartition('/')[2]}" for uri in store.files("counts", [key])[0]}
    # A table whose first commit never came.
    store.claim("later_table")
    paths.add(f"later_table/{write_file(store.location('later_table'), KEY, [counts]).path}")
    cut_short = {
        f"counts/output={key}/{SPARK_NAME}#1": parquet_bytes(counts)[:100],
        f"counts/output={key}/{uuid.uuid4()}.parquet": b"",
        f"counts/output={key}/.{SPARK_NAME}.crc": b"crc\0\0\0\2\0",
    }
    store.fs.pipe({f"{store.root}/{path}": content for path, content in cut_short.items()})
    return paths | set(cut_short)


def lookalikes(run):
    """A user's files by their paths inside a workspace, each as like ours as a user's could be."""
    hers, copy = parquet_bytes(pa.table({"title": ["Emma"]})), parquet_bytes(run.arrow("counts"))
    live = f"counts/output={run.keys['counts'][0]}"
    return {
        "counts/notes.docx": b"PK notes",
        "counts/.hidden": b"hidden",
        f"counts/{SPARK_NAME}": copy,
        f"counts/output=x/{SPARK_NAME}": copy,
        f"counts/output={KEY}/mine.parquet": copy,
        f"counts/output={KEY}/{SPARK_NAME}": hers,
        f"counts/output={KEY}/deeper/{SPARK_NAME}": copy,
        f"pairs/output={KEY}/{SPARK_NAME}": b"no Parquet",
        f"{live}/notes.txt": b"checked",
        f"{live}-backup/{SPARK_NAME}": copy,
        "counts/_delta_log/notes.txt": b"what is this?",
        "pairs/hand-checked/1850.txt": b"old house",
        f"runs/{SPARK_NAME}": hers,
        "outputs/table.parquet": hers,
        f"tables/output={KEY}/{SPARK_NAME}": copy,
        "lease/7": b"The lease of number 7",
        "lease/50": b"",
        "lease/900": b'{"host": "Ann", "rent": 900}',
        "lease/901/terms.txt": b"terms",
        "mlflow-artifacts/notes.txt": b"notes",
        "report-study.html": b"<p>My report",
    }
