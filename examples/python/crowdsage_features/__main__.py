"""The command crowdsage-features."""

import argparse
import json
import os
import sqlite3
import sys
from pathlib import Path

from . import InputError


def main() -> int:
    try:
        _run()
    except ModuleNotFoundError as error:
        print(
            f"crowdsage-features: {error.name} is missing; install crowdsage with its extra [features]", file=sys.stderr
        )
    except (InputError, OSError, sqlite3.Error) as error:
        print(f"crowdsage-features: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("crowdsage-features: stopped; the same command goes on from here", file=sys.stderr)
    else:
        return 0
    return 2


def _run() -> None:
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from . import folder, models, pictures

    parser = argparse.ArgumentParser("crowdsage-features", description="Turns pictures into features for --features.")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", type=Path, nargs="?", help="of pictures, or with items/ and examples/CLASS/")
    source.add_argument("--print", type=Path, nargs="*", metavar="PICTURE", help="prints their features as JSON")
    parser.add_argument("--output", type=Path, default="features", help="a folder (default: %(default)s)")
    parser.add_argument("--model", default=models.DEFAULT, help="on Hugging Face, or a folder (default: %(default)s)")
    parser.add_argument("--threads", type=int, help="default: all cores")
    arguments = parser.parse_args()
    if arguments.threads is not None and arguments.threads < 1:
        parser.error("--threads must be at least 1")
    if arguments.folder:
        items, labels = folder.find_pictures(arguments.folder)
        folder.write_features(items, labels, models.load(arguments.model), arguments.output, arguments.threads)
        return
    model = models.load(arguments.model)
    results = pictures.embed_all(model, arguments.print, arguments.threads)
    rows = [[] if isinstance(result, str) else result.tolist() for result in results]
    print(json.dumps({"model": arguments.model, "identity": model.identity, "size": model.size, "features": rows}))


if __name__ == "__main__":
    sys.exit(main())
