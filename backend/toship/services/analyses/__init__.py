"""The questions that can be asked of a project.

Each has a module with its query, its plan, any specs that a worker computes for it, and its declaration as an
`Analysis`. `registry.py` lists the declarations, from which the routes, downloads and navigation follow.
"""
