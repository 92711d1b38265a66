"""Which system is best, and is the difference real?"""
