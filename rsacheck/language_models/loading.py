"""Loads a checkpoint as a network, once in a process. No code that comes with it is run."""

from __future__ import annotations

import hashlib
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers

from rsacheck.base.errors import InputError
from rsacheck.base.values.printing import abridged
from rsacheck.language_models.encoder_decoder import EncoderDecoder, EncoderTokenizer
from rsacheck.language_models.network import Network
from rsacheck.language_models.settings import Checkpoint
from rsacheck.language_models.tokenization import Tokenizer

_CAUSAL_HINT = "surprisal needs a model that reads left to right, such as openai-community/gpt2"
_WINDOW_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")

_loaded: dict[Checkpoint, Network | InputError] = {}  # a failure is not tried again either

if hasattr(os, "register_at_fork"):  # a child would wait for threads that it did not inherit
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def load(checkpoint: Checkpoint) -> Network:
    key = replace(checkpoint, name=checkpoint.folder or checkpoint.name)
    if key not in _loaded:
        try:
            with _quietly():
                _loaded[key] = _load(checkpoint)
        except InputError as error:
            _loaded[key] = error
        except Exception as error:  # the libraries have no one class for a bad model
            _loaded[key] = InputError(f"{checkpoint.name} cannot be loaded: {_reason(error)}")
    if isinstance(found := _loaded[key], InputError):
        raise found.with_traceback(None)
    return found


def _load(checkpoint: Checkpoint) -> Network:
    name, device = checkpoint.name, _device(checkpoint.device)
    source = checkpoint.folder or name
    revision = _digest(checkpoint.folder) if checkpoint.folder else _commit(checkpoint)
    options = {"trust_remote_code": False, **({} if checkpoint.folder else {"revision": revision})}
    config = _config(name, source, options)
    backend = transformers.AutoTokenizer.from_pretrained(source, **options)
    module = _weights(name, source, {**options, "config": config}).to(device).eval()
    text_config = config.get_text_config()
    windows = (getattr(text_config, key, None) for key in _WINDOW_KEYS)
    window = next((each for each in windows if isinstance(each, int) and each > 0), None)
    size = module.get_output_embeddings().weight.shape[0]
    if getattr(config, "is_encoder_decoder", False):
        tokenizer = EncoderTokenizer(backend, size, window)
        tokenizer.decoder_start = module.generation_config.decoder_start_token_id
        if not isinstance(tokenizer.decoder_start, int):
            raise InputError(f"{name} does not say with which token its decoder starts")
        network: Network = EncoderDecoder(module, tokenizer, revision)
    else:
        network = Network(module, Tokenizer(backend, size, window), revision)
    if len(backend) <= len(set(backend.all_special_ids)) + 1:
        raise InputError(f"{name} has no tokenizer", hint="save its tokenizer beside its weights")
    if not network.is_causal:
        raise InputError(f"{name} is not a causal language model", hint=_CAUSAL_HINT)
    return network


def _device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).item()
    except Exception as error:
        message = f'the device "{name}" cannot be used: {_reason(error)}'
        raise InputError(message, hint="use cpu, or a cuda or mps that this machine has") from None
    return torch.device(name)


def _commit(checkpoint: Checkpoint) -> str:
    """The hub's commit to take every file from, so that the report names what was run."""
    name = checkpoint.name
    if os.path.isdir(name):  # which transformers would load in place of the hub's model
        hint = "write a folder's path relative to the file that names it"
        raise InputError(f"{name} is a folder here, but not beside the file", hint=hint)
    try:
        file = huggingface_hub.hf_hub_download(name, "config.json", revision=checkpoint.revision)
    except Exception as error:
        at = f" at revision {checkpoint.revision}" if checkpoint.revision else ""
        message = f'the model "{name}"{at} is not a folder, and was not found on the hub'
        hint = "check its name and your connection; a gated model also needs hf auth login"
        raise InputError(f"{message} ({_reason(error)})", hint=hint) from None
    return Path(file).parent.name


def _digest(folder: str) -> str:
    if not Path(folder, "config.json").is_file():
        problem = "has no config.json" if os.path.isdir(folder) else "does not exist"
        raise InputError(f"the model's folder {folder} {problem}")
    digest = hashlib.sha256()
    for path in sorted(Path(folder).iterdir()):
        if path.suffix in (".bin", ".json", ".model", ".safetensors", ".txt") and path.is_file():
            with path.open("rb") as file:
                digest.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


def _config(name: str, source: str, options: dict[str, Any]) -> Any:
    try:
        config = transformers.AutoConfig.from_pretrained(source, **options)
    except ValueError as error:
        if "trust_remote_code" not in str(error):
            raise
        raise InputError(f"{name} needs code of its own, which rsacheck never runs") from None
    masked = any(each.endswith("ForMaskedLM") for each in config.architectures or ())
    if masked or type(config) not in _reader(config)._model_mapping:
        raise InputError(f"{name} is not a causal language model", hint=_CAUSAL_HINT)
    if getattr(config, "quantization_config", None):
        raise InputError(f"{name} is quantized, and the margin of measurement needs float32")
    if config.model_type == "gpt2" and config.activation_function == "gelu_new":
        config.activation_function = "gelu_pytorch_tanh"  # the same function, in one kernel
    return config


def _reader(config: Any) -> Any:
    has_encoder = getattr(config, "is_encoder_decoder", False)
    return transformers.AutoModelForSeq2SeqLM if has_encoder else transformers.AutoModelForCausalLM


def _weights(name: str, source: str, options: dict[str, Any]) -> Any:
    options = {**options, "dtype": torch.float32, "weights_only": True, "output_loading_info": True}
    read = _reader(options["config"]).from_pretrained
    found = None
    with suppress(OSError):  # a commit's files never change, so a copy saves asking the hub
        found = read(source, local_files_only=True, **options)
    module, report = found or read(source, **options)
    if missing := sorted(report["missing_keys"]):  # transformers would fill them at random
        raise InputError(f"{name} lacks weights for {missing[0]}", hint=_CAUSAL_HINT)
    return module


def _reason(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return abridged(first_line.partition(". ")[0].rstrip(".") or type(error).__name__, 200)


@contextmanager
def _quietly() -> Iterator[None]:
    """Only a terminal sees a download's progress, and standard output sees nothing."""
    # Otherwise transformers asks a service on the hub to convert a model's older weights.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # or it warns at every fork
    bars: Any = transformers.logging
    hide_bars = bars.is_progress_bar_enabled() and not sys.stderr.isatty()
    disabled = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(sys.stderr):
            if hide_bars:
                bars.disable_progress_bar()
            yield
    finally:
        logging.disable(disabled)
        if hide_bars:
            with warnings.catch_warnings(action="ignore"):
                bars.enable_progress_bar()
