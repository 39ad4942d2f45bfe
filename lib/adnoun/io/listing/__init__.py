"""Finding the files that a path, a folder, a pattern or an archive holds.

walking, folders            the walk through folders, and reading one folder on a disk or in an object store
archives, archive_entries   the same for zip and tar archives, and reading the entries of one
skipping                    which files both leave out, and how the user is told
"""
