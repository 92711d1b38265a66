"""Words for a template's slots, suggested by a masked language model as in CheckList."""

import re
from itertools import islice

import torch
import transformers

from toship.errors import InvalidInput
from toship.metrics.learned import ModelChoice
from toship.metrics.neural.checkpoints import find_checkpoint
from toship.metrics.neural.runtime import runtime_for

_SLOT = re.compile(r"(?<!\{)\{([A-Za-z_][A-Za-z0-9_]*)\}")
_LOOKED_AT = 3_000


def suggest(template: str, count: int, choice: ModelChoice) -> dict[str, list[str]]:
    """For each slot, whole words of one token, the likeliest first. All slots are masked at once."""
    if not (slots := _SLOT.findall(template)):
        raise InvalidInput("The template has no slot, such as {city}.")
    checkpoint, runtime = find_checkpoint(choice.model, "config.json"), runtime_for(choice)
    try:
        tokeniser = checkpoint.load(transformers.AutoTokenizer)
        model = checkpoint.load_weights(transformers.AutoModelForMaskedLM).to(runtime.device)
    except (ValueError, OSError):
        raise InvalidInput(f"{choice.model} is no masked language model.") from None
    encoded = tokeniser(_SLOT.sub(tokeniser.mask_token, template), return_tensors="pt", truncation=True).to(
        runtime.device
    )
    masks = encoded["input_ids"][0] == tokeniser.mask_token_id
    if int(masks.sum()) != len(slots):
        raise InvalidInput("The template is too long for the model, or holds its mask token.")
    with runtime.inference():
        chances = model(**encoded).logits[0, masks].float().log_softmax(-1)

    def whole_word(token: int) -> str | None:
        word: str = tokeniser.decode([token]).strip()
        return word if word.isalnum() and tokeniser.encode(f" {word}", add_special_tokens=False) == [token] else None

    suggestions = {}
    for slot in dict.fromkeys(slots):
        together = chances[torch.tensor([each == slot for each in slots])].sum(0)
        likeliest = together.argsort(descending=True)[:_LOOKED_AT].tolist()
        suggestions[slot] = list(islice(filter(None, map(whole_word, likeliest)), count))
    return suggestions
