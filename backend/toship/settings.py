"""The operator's settings, each read from the environment as TOSHIP_<NAME>."""

from pathlib import Path
from typing import Literal

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from toship.resources import cores


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOSHIP_", env_ignore_empty=True, hide_input_in_errors=True)

    data: Path = Path("toship-data")
    database_url: str | None = None
    broker_url: str | None = None
    auth: bool = False
    lease_seconds: float = Field(default=30, ge=1)
    workers: int = Field(default_factory=lambda: min(cores(), 8), ge=1)
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "warning"

    # A checkpoint can run code, so models are named here and never in a request.
    comet_model: str = "Unbabel/wmt22-comet-da"
    comet_qe_model: str = "Unbabel/wmt20-comet-qe-da"
    metricx_model: str = "google/metricx-24-hybrid-large-v2p6-bfloat16"
    metricx_tokenizer: str = "google/mt5-large"
    bleurt_model: str = "Elron/bleurt-large-512"
    prism_model: str = "facebook/m2m100_418M"
    encoder_model: str = "google-bert/bert-base-multilingual-cased"
    encoder_layer: int = Field(default=9, ge=1)
    training_base: str | None = None  # None: the model of `comet`
    precision: Literal["fp32", "fp16", "bf16"] = "fp32"
    device: str | None = None
    batch_tokens: int | None = Field(default=None, ge=1)

    # Text is sent to this server, so it too is named here and never in a request.
    judge_url: str | None = Field(default=None, pattern="^https?://", repr=False)
    judge_model: str | None = None
    judge_api_key: str | None = Field(default=None, pattern="^[!-~]+$", repr=False)
    judge_concurrency: int = Field(default=8, ge=1, le=64)
    judge_timeout_seconds: float = Field(default=120, gt=0)
    judge_max_tokens: int = Field(default=2048, ge=16)
    judge_daily_tokens: int = Field(default=10_000_000, ge=0)

    @property
    def has_judge(self) -> bool:
        return bool(self.judge_url and self.judge_model)
