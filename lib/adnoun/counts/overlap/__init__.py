"""Finding sources of counts that hold the same occurrences, and would count them twice."""
