"""Tables, CASP QA files, annotated structures and the report."""
