"""Loads a pretrained model by its name on Hugging Face, or from a folder."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import safetensors.numpy
from PIL import Image

from . import InputError
from .transformer import Floats, Transformer, is_plain_transformer

DEFAULT = "timm/vit_small_patch16_224.augreg_in21k"


@dataclass(frozen=True)
class Model:
    identity: str
    """A hash of the weights. Features can be compared only if theirs is the same."""
    embed: Callable[[Image.Image], Floats]

    @property
    def size(self) -> int:
        """The length of a feature vector."""
        return len(self.embed(Image.new("RGB", (224, 224))))


def load(name: str) -> Model:
    """timm's plain transformers run in NumPy. Other models take PyTorch, and the library that they were made for."""
    try:
        folder = _fetch(name, "config.json", "open_clip_config.json")
        if (folder / "open_clip_config.json").exists():
            return _load_open_clip(name)
        config = json.loads((folder / "config.json").read_text())
        if is_plain_transformer(config):
            stored = safetensors.numpy.load_file(_fetch(name, "model.safetensors") / "model.safetensors")
            weights = {key: stored[key].astype(np.float32) for key in sorted(stored) if not key.startswith("head.")}
            return Model(_identity(weights.values()), Transformer(config, weights))
        return _load_timm(name) if "architecture" in config else _load_transformers(name)
    except ImportError as error:
        raise InputError(
            f"the model {name} needs more packages: {sys.executable} -m pip install open_clip_torch transformers"
        ) from error
    except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the model {name}, from a folder or from Hugging Face: {reason}") from error


def _fetch(name: str, *files: str) -> Path:
    return Path(name if Path(name).is_dir() else huggingface_hub.snapshot_download(name, allow_patterns=list(files)))


def _identity(weights: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for array in weights:
        digest.update(np.ascontiguousarray(array))
    return digest.hexdigest()[:16]


def _prefixed(name: str) -> str:
    return ("local-dir:" if Path(name).is_dir() else "hf-hub:") + name


def _of_torch(network: Any, run: Callable[[Image.Image], Any]) -> Model:
    network.eval().requires_grad_(False)
    return Model(_identity(tensor.numpy() for tensor in network.state_dict().values()), lambda one: run(one).numpy())


def _load_open_clip(name: str) -> Model:
    import open_clip

    network, prepare = open_clip.create_model_from_pretrained(_prefixed(name))
    return _of_torch(network.visual, lambda picture: network.visual(prepare(picture)[None])[0])


def _load_timm(name: str) -> Model:
    import timm

    network = timm.create_model(_prefixed(name), pretrained=True, num_classes=0)
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    return _of_torch(network, lambda picture: network(prepare(picture)[None])[0])


def _load_transformers(name: str) -> Model:
    import transformers

    transformers.set_seed(0)  # It makes up a layer that the file lacks, and the identity must not change.
    network = transformers.AutoModel.from_pretrained(name)
    prepare = transformers.AutoImageProcessor.from_pretrained(name)

    def run(picture: Image.Image) -> Any:
        hidden = network(**prepare(picture, return_tensors="pt")).last_hidden_state[0]
        return hidden[0] if hidden.ndim == 2 else hidden.mean((1, 2))  # The class token, or the mean of a map.

    return _of_torch(network, run)
