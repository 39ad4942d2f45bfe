"""Reading files on the web.

transfer                 a file's bytes as a stream that carries on after a dropped connection
client, retries          the HTTP requests beneath it, and when they are tried again
downloads, file_system   copies in the cache, and the web as a file system for fsspec
"""
