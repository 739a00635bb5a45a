"""A vision transformer (Dosovitskiy et al., 2021) in NumPy, which spares its users gigabytes of PyTorch."""

import functools
import math
import re
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats: TypeAlias = NDArray[np.float32]

SIDE = 224  # A picture is scaled to the area of this square. It keeps its shape, so nothing is cropped away.
HEAD_SIZE = 64


def is_plain_transformer(config: dict[str, Any]) -> bool:
    """Whether this is the config.json of a timm model that Transformer can run."""
    pattern = r"vit_(tiny|small|base|large)_patch\d+_(224|dinov2)"
    return bool(re.fullmatch(pattern, config.get("architecture", ""))) and config.get("global_pool") == "token"


class Transformer:
    """Gives the class token of the last two blocks, and the mean patch of the block before them, end to end.

    The last block alone is tuned to the classes that the model was trained on. The weights have timm's names.
    """

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats]) -> None:
        self.mean, self.deviation = np.array([config["pretrained_cfg"][name] for name in ("mean", "std")], np.float32)
        self.weights = weights
        self.depth = sum(name.endswith(".attn.qkv.weight") for name in weights)
        self.positions = functools.cache(self._positions)

    def __call__(self, picture: Image.Image) -> Floats:
        x = self._tokens(picture)
        classes, patches = [], []
        for number in range(self.depth):
            block = f"blocks.{number}."
            attended = self._attention(block + "attn.", self._norm(block + "norm1", x))
            x += self.weights.get(block + "ls1.gamma", 1) * attended
            hidden = _gelu(self._linear(block + "mlp.fc1", self._norm(block + "norm2", x)))
            x += self.weights.get(block + "ls2.gamma", 1) * self._linear(block + "mlp.fc2", hidden)
            classes.append(self._norm("norm", x[0]))
            patches.append(x[1:].mean(0))
        return np.concatenate([classes[-1], classes[-2], self._norm("norm", patches[-3])])

    def _tokens(self, picture: Image.Image) -> Floats:
        side = self.weights["patch_embed.proj.weight"].shape[-1]
        count = (SIDE // side) ** 2
        rows = min(max(round(math.sqrt(count * picture.height / picture.width)), 1), count)
        columns = round(count / rows)
        pixels = np.asarray(picture.resize((columns * side, rows * side), Image.Resampling.BICUBIC), np.float32)
        grid = ((pixels / 255 - self.mean) / self.deviation).reshape(rows, side, columns, side, 3)
        patches = self._linear("patch_embed.proj", grid.transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1))
        tokens: Floats = np.vstack([self.weights["cls_token"][0], patches]) + self.positions(rows, columns)
        return tokens

    def _positions(self, rows: int, columns: int) -> Floats:
        table = self.weights["pos_embed"][0]
        side = math.isqrt(len(table))
        planes = (Image.fromarray(plane.reshape(side, side)) for plane in table[1:].T)
        resized = [np.ravel(np.asarray(plane.resize((columns, rows), Image.Resampling.BICUBIC))) for plane in planes]
        return np.vstack([table[:1], np.transpose(resized)])

    def _attention(self, name: str, x: Floats) -> Floats:
        query, key, value = self._linear(name + "qkv", x).reshape(len(x), 3, -1, HEAD_SIZE).transpose(1, 2, 0, 3)
        scores = query / math.sqrt(HEAD_SIZE) @ key.swapaxes(1, 2)
        scores -= scores.max(2, keepdims=True)
        np.exp(scores, out=scores)
        mixed = scores @ value / scores.sum(2, keepdims=True)
        return self._linear(name + "proj", mixed.swapaxes(0, 1).reshape(x.shape))

    def _linear(self, name: str, x: Floats) -> Floats:
        bias = self.weights[name + ".bias"]
        return x @ self.weights[name + ".weight"].reshape(len(bias), -1).T + bias

    def _norm(self, name: str, x: Floats) -> Floats:
        centred = x - x.mean(-1, keepdims=True)
        spread = np.sqrt(np.square(centred).mean(-1, keepdims=True) + 1e-6)
        scaled: Floats = centred / spread * self.weights[name + ".weight"] + self.weights[name + ".bias"]
        return scaled


def _gelu(x: Floats) -> Floats:
    """The usual approximation by tanh, since NumPy has no erf."""
    result: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return result
