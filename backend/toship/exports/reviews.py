"""Reviews as tables."""

from toship.exports.leaderboard import leaderboard_tables
from toship.exports.sheets import Cell, Sheet
from toship.exports.verdict import verdict_tables
from toship.results.reviews import Review, ReviewList


def review_list_tables(listing: ReviewList) -> list[Sheet]:
    rows: list[list[Cell]] = [
        [r.id, r.title, r.baseline, r.candidate, r.decision, r.status, r.author, r.created_at.isoformat()]
        for r in listing.reviews
    ]
    return [Sheet("Reviews", ["Id", "Title", "Baseline", "Candidate", "Verdict", "Status", "Author", "Opened"], rows)]


def review_tables(review: Review) -> list[Sheet]:
    return [*verdict_tables(review.verdict), *(leaderboard_tables(board)[0] for board in review.leaderboards)]
