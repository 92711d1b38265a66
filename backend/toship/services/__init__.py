"""The use cases, which own the transactions. They lie in four rooms, and each imports only from those after it.

- `team`: accounts, access, policies, reviews, baselines and samples for rating.
- `analyses`: the questions that can be asked of a project.
- `uploads`: projects, and the test sets, outputs and scores that they hold.
- `engine`: has workers compute results, and keeps them.
"""
