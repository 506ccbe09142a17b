"""From the files of search runs and their judgements to one report."""
