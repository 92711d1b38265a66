"""People and their decisions: accounts, access, policies, reviews, baselines and samples for rating."""
