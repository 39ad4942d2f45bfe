"""Starting Spark, and what every step needs of it.

session, jvm    building a session, starting its JVM, and explaining Spark's failures
engine          the session for the length of one run, and our tables as DataFrames
driver_limits   the one choice between the driver and the cluster
table_files     Parquet files that tasks write and read themselves
scratch         large values that tasks hand to later tasks
progress        progress bars
"""
