"""Reading and writing files, on a disk, in an object store or on the web.

files, stores, decompression   opening a file wherever it lies, and unpacking it
listing/, content_ids          finding the files that a location names, and telling when they have changed
web/, cache, jars              downloads, the folder that keeps them, and Spark's Java and jars
tables, delimited              reading a user's CSV, TSV or Parquet table
export, saving, ownership      writing a table or any other file, and knowing which files are adnoun's own
"""
