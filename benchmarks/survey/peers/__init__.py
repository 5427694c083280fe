"""The same jobs with other libraries, from the same files, on all cores."""
