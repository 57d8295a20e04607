"""Fetch a pretrained encoder and its tokenizer, by a Hugging Face name or from a folder."""

from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError

from iobie_py.errors import SettingsError

FIRST_CHOICE = "sentence-transformers/all-MiniLM-L6-v2"
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def fetch(name: str) -> tuple[Any, str, int]:
    """The encoder, its tokenizer as JSON, and the most pieces that it reads at once."""
    try:
        encoder = open_encoder(name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, SafetensorError) as error:
        raise SettingsError(
            f"the encoder {name!r} cannot be loaded: {str(error).splitlines()[0]}",
            f"check the name ({FIRST_CHOICE} is a good one); for a machine that is offline, run "
            "`hf download NAME --local-dir FOLDER` elsewhere, and give that folder",
        ) from None
    if encoder.config.is_encoder_decoder or not tokenizer.is_fast:
        problem = f"{name!r} is not a plain encoder with a tokenizer.json"
        raise SettingsError(problem, f"use a model of the BERT family, such as {FIRST_CHOICE}")
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what a folder without one yields
        raise SettingsError(f"{name!r} has no tokenizer", "copy its tokenizer.json there too")
    positions = getattr(encoder.config, "max_position_embeddings", 512)
    return encoder, tokenizer.backend_tokenizer.to_str(), min(tokenizer.model_max_length, positions)


def open_encoder(source: str | Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    # On a CPU, dropping attention weights takes longer than computing them.
    for setting in "attention_probs_dropout_prob", "attention_dropout":
        setattr(config, setting, 0.0)
    return transformers.AutoModel.from_pretrained(
        source, config=config, attn_implementation="eager", dtype="float32", trust_remote_code=False
    )
