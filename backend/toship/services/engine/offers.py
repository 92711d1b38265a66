"""Which learned metrics can run, as the workers announce it."""

from collections import Counter
from dataclasses import dataclass

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from toship.metrics import JUDGE, LEARNED_METRICS, METRICS, MODEL_METRICS
from toship.metrics.base import Setup
from toship.metrics.judge import NOT_SET_UP
from toship.metrics.learned import ModelCard
from toship.storage import jobs
from toship.storage.tables import LastModel

NO_WORKER = (
    "No worker can run learned metrics. Install toship's `neural` extra (`make setup-neural`), "
    "and from that install run `toship serve` or, with a broker, `toship worker --queue gpu`."
)


class Offer(BaseModel):
    """A worker's word on one metric. With neither card nor reason, it has not yet tried to load the model."""

    card: ModelCard | None = None
    reason: str | None = None
    daily_tokens: int | None = None  # the judge's cap


@dataclass(frozen=True)
class Availability:
    card: ModelCard | None  # if there is a reason too, scores stored earlier can still be shown
    reason: str | None  # why nothing new can be computed

    @property
    def is_untried(self) -> bool:
        return self.card is None and self.reason is None


class Offers:
    def __init__(self, session: Session) -> None:
        self._live: dict[str, list[Offer]] = {name: [] for name in MODEL_METRICS}
        for worker in jobs.live_workers(session):
            for name in worker.offers.keys() & self._live.keys():
                self._live[name].append(Offer.model_validate(worker.offers[name]))
        self._last = {row.metric: Offer.model_validate(row.offer).card for row in session.scalars(select(LastModel))}

    def of(self, metric: str) -> Availability:
        live = self._live[metric]
        if cards := Counter(offer.card for offer in live if offer.card):
            # Workers may differ during an upgrade. One signature is chosen, and the others leave its jobs alone.
            return Availability(max(cards, key=lambda card: (cards[card], card.signature)), None)
        if live:
            return Availability(None, live[0].reason if all(offer.reason for offer in live) else None)
        return Availability(self._last.get(metric), NOT_SET_UP if metric == JUDGE.name else NO_WORKER)

    def is_worth_asking(self, metric: str) -> bool:
        """Whether a metric can run now, or has run before and so may have stored scores."""
        if metric not in LEARNED_METRICS:
            return True
        availability = self.of(metric)
        return availability.card is not None or availability.is_untried

    def label(self, metric: str) -> str:
        if metric in LEARNED_METRICS and (card := self.of(metric).card):
            return card.label
        return METRICS[metric].label if metric in METRICS else metric

    def daily_tokens(self) -> int | None:
        """The judge's cap, while a worker runs it."""
        return max(
            (each.daily_tokens for each in self._live[JUDGE.name] if each.daily_tokens is not None), default=None
        )

    def any_untried(self, metric: str) -> bool:
        return Offer() in self._live[metric]

    def any_computes(self, metric: str, setup: Setup, signature: str) -> bool:
        return any(offer.card and offer.card.signature_for(setup) == signature for offer in self._live[metric])
