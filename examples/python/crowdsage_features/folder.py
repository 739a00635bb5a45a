"""The pictures of a folder, and the files of features that are written for them."""

import csv
import glob
import hashlib
import io
import os
import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from . import InputError
from .models import Model
from .pictures import embed_all
from .transformer import Floats


def find_pictures(folder: Path) -> tuple[dict[Path, str], dict[str, str]]:
    """Each picture's item, and each example's label. A folder that has items/ is laid out as for the game."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    is_game = (folder / "items").is_dir()
    if not is_game and (folder / "examples").is_dir():
        raise InputError(f"{folder} has examples/, so put the pictures to identify in {folder / 'items'}")
    joined = _read_observations(folder / "observations.csv")
    top = folder / "items" if is_game else folder
    items = {path: joined.get(name, name) for path, name in _pictures_in(top).items()}
    labels = {}
    for path, name in _pictures_in(folder / "examples").items() if is_game else ():
        if "/" not in name:
            raise InputError(f"{path} must be in a folder that is named after its class")
        items[path] = "examples/" + name
        labels[items[path]] = name.partition("/")[0]
    if not items:
        raise InputError(f"{top} has no pictures")
    return items, labels


def write_features(
    items: dict[Path, str], labels: dict[str, str], model: Model, output: Path, threads: int | None
) -> None:
    """An item of several pictures gets their mean."""
    output.mkdir(parents=True, exist_ok=True)
    rows = defaultdict(list)
    for path, features in _features_of(list(items), model, output / "cache.sqlite", threads).items():
        rows[items[path]].append(features)
    if not rows:
        raise InputError("none of the pictures can be read")
    matrix = io.BytesIO()
    np.save(matrix, np.array([np.mean(row, 0) for row in rows.values()]))
    files = {
        "items.csv": _csv([("item",), *((item,) for item in rows)]),
        "examples.csv": _csv([("item", "label"), *(pair for pair in labels.items() if pair[0] in rows)]),
        "features.npy": matrix.getvalue(),
    }
    for name, content in files.items():
        (output / f".{name}").write_bytes(content)
    # If this is interrupted, no features are left beside another run's names.
    (output / "features.npy").unlink(missing_ok=True)
    for name in files:
        (output / f".{name}").replace(output / name)
    print(f"wrote the features of {len(rows)} items and examples to {output}", file=sys.stderr)


def _pictures_in(folder: Path) -> dict[Path, str]:
    known = Image.registered_extensions()
    found, others = {}, []
    for name in sorted(glob.glob("**", root_dir=folder, recursive=True)):  # It follows links, and skips what is hidden.
        if (path := folder / name).is_file() and known.get(path.suffix.lower()) in Image.OPEN:
            found[path] = os.fsencode(name).decode(errors="backslashreplace")
        elif path.is_file():
            others.append(path)
    if others:
        print(
            f"warning: left out {len(others)} files that are not named as pictures, such as {others[0]}",
            file=sys.stderr,
        )
    return found


def _read_observations(path: Path) -> dict[str, str]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {row["picture"]: row["item"] for row in csv.DictReader(file) if row["item"]}
    except FileNotFoundError:
        return {}
    except (KeyError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path} must be UTF-8, with the header picture,item") from error


def _features_of(paths: list[Path], model: Model, cache_file: Path, threads: int | None) -> dict[Path, Floats]:
    """Each result is stored at once, under its model and its file's content, so no work is done twice."""
    keys = {path: hashlib.sha256(path.read_bytes()).digest() for path in paths}
    with closing(sqlite3.connect(cache_file, isolation_level=None)) as cache:
        cache.execute("PRAGMA journal_mode = WAL")
        cache.execute("CREATE TABLE IF NOT EXISTS features (model, content, numbers, PRIMARY KEY (model, content))")
        done = dict(cache.execute("SELECT content, numbers FROM features WHERE model = ?", [model.identity]))
        new = [path for path in paths if keys[path] not in done]
        print(f"{len(new)} of {len(paths)} pictures are new or changed", file=sys.stderr)
        results = tqdm(embed_all(model, new, threads), total=len(new), unit="picture", disable=None)
        for path, result in zip(new, results, strict=True):
            if isinstance(result, str):
                tqdm.write(f"warning: left out {path}: {result}", sys.stderr)
            else:
                done[keys[path]] = result.tobytes()
                cache.execute("REPLACE INTO features VALUES (?, ?, ?)", [model.identity, keys[path], done[keys[path]]])
    return {path: np.frombuffer(done[keys[path]], np.float32) for path in paths if keys[path] in done}


def _csv(rows: list[tuple[str, ...]]) -> bytes:
    """As in the programs' output, an apostrophe keeps a name from becoming a spreadsheet's formula."""
    text = io.StringIO()
    guarded = (["'" * cell.lstrip("'").startswith(tuple("=+-@")) + cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(guarded)
    return text.getvalue().encode()
