# Written by hookledger install. Edits are lost at the next install; hookledger uninstall removes it.
"""Adds "hermes hookledger", which puts one prompt to the model with no tools, hooks or transcript."""

import json
import sys


def cheap_model():
    """Returns the model that Hermes suggests for side tasks on the user's provider, or None."""
    try:
        from hermes_cli.config import load_config
        from providers import get_provider_profile

        return get_provider_profile(load_config()["model"]["provider"]).default_aux_model or None
    except Exception:  # a custom provider has no profile
        return None


def complete(ctx, request):
    result = ctx.llm.complete(
        messages=[
            {"role": "system", "content": request["system"]},
            {"role": "user", "content": request["prompt"]},
        ],
        model=request["model"] or cheap_model(),
        max_tokens=request["max_tokens"],
        purpose="hookledger.memory",
    )
    return {"text": result.text, "input": result.usage.input_tokens, "output": result.usage.output_tokens}


def register(ctx):
    def run(_args):
        try:
            answer = complete(ctx, json.load(sys.stdin.buffer))
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print("\n" + json.dumps({"hookledger": answer}), flush=True)

    ctx.register_cli_command("hookledger", "Answer one prompt for hookledger", lambda _parser: None, run)
