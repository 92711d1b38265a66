"""Projects, and what is uploaded to them: test sets, outputs, judgements, scores, suites and traffic."""
