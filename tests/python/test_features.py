"""Features as an input, and the command that makes them from pictures."""

import json
import math
import pickle
import subprocess
import sys

import crowdsage
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from PIL import Image

BLOCKS = ("blocks.0.", "blocks.1.", "blocks.2.")
COLOURS = {"red": (200, 30, 30), "green": (30, 200, 30), "=blue": (30, 30, 200)}


@pytest.fixture
def clusters():
    random = np.random.default_rng(1)
    truth = np.arange(120) % 4
    matrix = (3 * random.normal(size=(4, 8))[truth] + random.normal(0, 0.5, (120, 8))).astype(np.float32)
    return matrix, [f"p{row}" for row in range(120)], {f"p{row}": f"c{truth[row]}" for row in range(80, 120)}


def test_features_give_what_the_programs_give(clusters, program, tmp_path):
    matrix, items, examples = clusters
    votes = pd.DataFrame({"item": items[:30], "annotator": "ann", "label": [f"c{row % 4}" for row in range(30)]})
    np.save(tmp_path / "features.npy", matrix)
    tables = {"votes": votes, "items": pd.DataFrame({"item": items})}
    tables["examples"] = pd.DataFrame(examples.items(), columns=["item", "label"])
    theirs = program("aggregate", "--features", "features.npy", **tables)
    for features in ({"features": matrix, "items": items}, {"features": pd.DataFrame(matrix, items)}):
        ours = crowdsage.aggregate(votes, examples=examples, **features)
        assert ours.index.tolist() == items[:80]
        assert ours["label"].tolist() == [f"c{row % 4}" for row in range(80)]
        np.testing.assert_allclose(ours["probability"], theirs["probability"], rtol=1e-5)


def test_features_alone_are_enough(clusters):
    matrix, items, examples = clusters
    inputs = {"features": matrix, "items": items, "examples": examples}
    model = crowdsage.Aggregator().fit(**inputs)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).probas_, model.probas_)
    assert "c1" in crowdsage.quizzes(size=2, count=1, item="p5", **inputs)["choices"][0]
    answers = pd.DataFrame({"annotator": "ann", "truth": ["c2"] * 20, "answer": "c2"})
    given = crowdsage.assign(quiz_answers=answers, min_success=0.7, **inputs)
    assert set(given["item"]) == set(items[2:80:4])


def test_bad_features_are_refused(clusters):
    matrix, items, examples = clusters
    for inputs, message in (
        ({"features": matrix[:, 0], "items": items}, "matrix of numbers"),
        ({"features": matrix[1:], "items": items}, "119 rows"),
        ({"features": np.full((2, 2), np.nan)}, "features: feature 0 of row 0"),
        ({"features": pd.DataFrame(matrix[:2], ["a", "a"])}, "two rows for the item"),
        ({"features": matrix, "examples": examples}, "has no row"),
        ({"priors": np.eye(2), "examples": examples}, "give those too"),
    ):
        with pytest.raises(ValueError, match=message):
            crowdsage.aggregate(**inputs)


def test_a_campaign_learns_and_is_pickled_with_its_features(clusters):
    matrix = clusters[0]
    campaign = crowdsage.Campaign()
    labels = [campaign.add_class() for _ in range(4)]
    campaign.use_features("clusters", 8)
    for row in range(40):
        campaign.set_example_features(row, labels[row % 4], matrix[row])
    item = campaign.add_item().item
    campaign.set_features(item, matrix[42])
    campaign = pickle.loads(pickle.dumps(campaign))
    campaign.refit(0)
    assert campaign.suggestions(item, 1) == [labels[2]]
    assert (campaign.feature_source(), campaign.features(item)) == (("clusters", 8), matrix[42].tolist())


def make_model(folder, seed):
    """A transformer with random weights: three blocks of two heads, on 4 x 4 patches."""
    shapes = {"cls_token": (1, 1, 128), "pos_embed": (1, 17, 128)}
    layers = {"patch_embed.proj": (128, 3, 56, 56), "norm": (128,)}
    for block in BLOCKS:
        layers |= {block + "norm1": (128,), block + "attn.qkv": (384, 128), block + "attn.proj": (128, 128)}
        layers |= {block + "norm2": (128,), block + "mlp.fc1": (32, 128), block + "mlp.fc2": (128, 32)}
    for name, shape in layers.items():
        shapes |= {name + ".weight": shape, name + ".bias": shape[:1]}
    random = np.random.default_rng(seed)
    weights = {name: random.normal(size=shape) / math.sqrt(math.prod(shape[1:])) for name, shape in shapes.items()}
    folder.mkdir()
    safetensors.numpy.save_file(
        {name: one.astype(np.float32) for name, one in weights.items()}, folder / "model.safetensors"
    )
    config = {"mean": [0.4, 0.5, 0.6], "std": [0.2, 0.3, 0.4]}
    config = {"architecture": "vit_tiny_patch56_224", "global_pool": "token", "pretrained_cfg": config}
    (folder / "config.json").write_text(json.dumps(config))
    return weights


def slow_features(weights, pixels):
    """One token and one head at a time, in double."""

    def linear(name, x):
        return np.tensordot(weights[name + ".weight"], x, x.ndim) + weights[name + ".bias"]

    def norm(name, x):
        return (x - x.mean()) / math.sqrt(x.var() + 1e-6) * weights[name + ".weight"] + weights[name + ".bias"]

    planes = ((pixels / 255 - [0.4, 0.5, 0.6]) / [0.2, 0.3, 0.4]).transpose(2, 0, 1)
    patches = [planes[:, top : top + 56, left : left + 56] for top in range(0, 224, 56) for left in range(0, 224, 56)]
    tokens = [weights["cls_token"][0, 0], *(linear("patch_embed.proj", patch) for patch in patches)]
    tokens += weights["pos_embed"][0]
    after = []
    for block in BLOCKS:
        parts = np.array([linear(block + "attn.qkv", norm(block + "norm1", token)) for token in tokens])
        for token, own in zip(tokens, parts, strict=True):
            heads = []
            for first in (0, 64):
                odds = np.exp(parts[:, 128 + first : 192 + first] @ own[first : first + 64] / 8)
                heads.extend(odds @ parts[:, 256 + first : 320 + first] / odds.sum())
            token += linear(block + "attn.proj", np.array(heads))
            hidden = linear(block + "mlp.fc1", norm(block + "norm2", token))
            token += linear(block + "mlp.fc2", np.array([x * (1 + math.erf(x / math.sqrt(2))) / 2 for x in hidden]))
        after.append(tokens.copy())
    return np.concatenate([norm("norm", one) for one in (after[2][0], after[1][0], after[0][1:].mean(0))])


@pytest.fixture
def command(tmp_path):
    def run(*words, model="model", code=0):
        line = [sys.executable, "-m", "crowdsage_features", "--model", model, *words]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stderr
        return done

    run.weights = make_model(tmp_path / "model", 1)
    return run


def draw(path, colour, serial):
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(serial).integers(-25, 25, (40, 60, 3))
    Image.fromarray((COLOURS[colour] + noise).astype(np.uint8)).save(path)


def test_the_transformer_gives_what_a_slow_one_does_however_the_picture_is_stored(command, tmp_path):
    grey = np.random.default_rng(1).integers(0, 256, (224, 224), np.uint8)
    colour = np.dstack([grey, grey.T, grey[::-1]])
    Image.fromarray(colour).save(tmp_path / "plain.png")
    turn = Image.Exif()
    turn[0x112] = 6
    Image.fromarray(np.rot90(colour)).save(tmp_path / "turned.png", exif=turn)
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.tiff")
    Image.new("RGBA", (9, 9)).save(tmp_path / "clear.png")
    printed = json.loads(command("--print", "plain.png", "turned.png", "deep.tiff", "clear.png", "gone.png").stdout)
    assert (printed["model"], printed["size"], printed["features"].pop()) == ("model", 384, [])
    shown = (colour, colour, np.dstack([grey] * 3), np.full((224, 224, 3), 255))
    np.testing.assert_allclose(printed["features"], [slow_features(command.weights, one) for one in shown], atol=3e-3)


def test_a_folder_goes_from_pictures_to_labels_and_only_new_pictures_take_work(command, program, tmp_path):
    photos = tmp_path / "photos"
    for place, colour in enumerate(COLOURS):
        for serial in range(4):
            draw(photos / "examples" / colour / f"{serial}.png", colour, serial)
        draw(photos / "items" / "2026" / f"{place}.JPG", colour, 9)
    draw(photos / "items" / "side.webp", "red", 10)
    (photos / "observations.csv").write_text("picture,item\n2026/0.JPG,@one\nside.webp,@one\n")
    (photos / "items" / "broken.jpg").write_text("no picture")
    (photos / "items" / "._0.jpg").write_text("a hidden file")

    def labels():
        files = ("--features", "features/features.npy", "--items", "features/items.csv")
        table = program("aggregate", *files, "--examples", "features/examples.csv")
        return dict(zip(table["item"], table["label"], strict=True))

    said = command("photos").stderr
    assert "17 of 17 pictures" in said
    assert "left out photos/items/broken.jpg" in said
    assert labels() == {"'@one": "red", "2026/1.JPG": "green", "2026/2.JPG": "'=blue"}

    (photos / "items" / "broken.jpg").unlink()
    (photos / "items" / "2026" / "2.JPG").rename(photos / "items" / "moved.jpg")
    draw(photos / "items" / "2026" / "1.JPG", "red", 11)
    assert "1 of 16 pictures" in command("photos").stderr
    assert labels() == {"'@one": "red", "2026/1.JPG": "red", "moved.jpg": "'=blue"}

    make_model(tmp_path / "other", 2)
    assert "16 of 16 pictures" in command("photos", model="other").stderr


def test_the_command_names_what_is_wrong(command, tmp_path):
    assert "nowhere is not a folder" in command("nowhere", code=2).stderr
    assert "has no pictures" in command("model", code=2).stderr
    draw(tmp_path / "photos" / "one.png", "red", 1)
    assert "cannot load the model photos" in command("photos", model="photos", code=2).stderr
    (tmp_path / "model" / "open_clip_config.json").write_text("{}")
    assert "pip install open_clip_torch" in command("photos", code=2).stderr
    assert not (tmp_path / "features").exists()
