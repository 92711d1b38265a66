"""`toship suggest`: word lists for a suite's template."""

from typing import Annotated

import typer


def suggest(
    template: Annotated[str, typer.Argument(help="A sentence with slots, such as 'We flew to {city}.'")],
    count: Annotated[int, typer.Option(min=1, max=500, help="Words for each slot.")] = 20,
    model: Annotated[
        str, typer.Option(help="A masked language model's hub name or folder.")
    ] = "FacebookAI/xlm-roberta-base",
) -> None:
    """Suggest words for a template's slots, as YAML for a suite. Needs the `neural` extra."""
    import json
    from importlib import import_module

    from toship.cli import serving
    from toship.errors import Unavailable
    from toship.metrics.learned import ModelChoice, has_neural_extra

    if not has_neural_extra():
        raise Unavailable("Suggestions need toship's `neural` extra (`make setup-neural`).")
    choice = ModelChoice(model, device=serving.settings(None).device)
    by_slot = import_module("toship.metrics.neural.fill_ins").suggest(template, count, choice)
    print(f"# Suggested by {model}. Strike out what does not fit.")
    print(f"template: {json.dumps(template, ensure_ascii=False)}\nfill:")
    for slot, words in by_slot.items():
        print(f"  {slot}: {json.dumps(words, ensure_ascii=False)}")
