"""Ship or not, and where did it get worse?"""
