"""Sentences a second on one core: adnoun's encoder, and the same layers in transformers and ONNX Runtime.

    python -m benchmarks.encoder_speed [--quick] [--peers PYTHON]

PYTHON is that of a separate environment with torch, transformers, onnx and onnxruntime. The peers are given
adnoun's windows already cut into pieces and sorted by length, and their best batch size counts. adnoun's time
includes cutting and pooling.
"""

import argparse
import json
import subprocess
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from adnoun.corpus.phrases import locate
from adnoun.corpus.tagging import annotate
from adnoun.encoder.encoding import Encoder, window
from adnoun.encoder.models import prepare_encoder
from benchmarks.common import print_table, shared_data
from benchmarks.encoder_data import read_rows

COMPARED_VECTORS = 16


def main(quick: bool, python: str | None) -> None:
    rows = read_rows([shared_data() / "idioms/usages.jsonl.gz"])[:: 150 if quick else 20]
    spans = locate([row["phrase"] for row in rows], annotate([row["sentence"] for row in rows])).to_pylist()
    windows = [window(rows[span["row"]]["sentence"], span["start"], span["end"]) for span in spans]
    encoder, repeats, times = Encoder(prepare_encoder()), 1 if quick else 3, []
    for _ in range(repeats):
        began = time.process_time()
        vectors = encoder.encode(windows).words[:COMPARED_VECTORS]
        times.append(time.process_time() - began)
    ours = len(windows) / min(times)
    speeds = {"adnoun": ours}
    if python:
        pieces, places = zip(*map(encoder.pieces, windows), strict=True)
        compared = [(place.start, place.stop) for place in places[:COMPARED_VECTORS]]
        peers = run_peers(
            python, asdict(encoder.record) | {"pieces": pieces, "spans": compared, "repeats": repeats}
        )
        speeds |= peers["speeds"]
        theirs = np.array(peers["vectors"])
        cosines = (
            (vectors * theirs).sum(axis=1) / np.linalg.norm(vectors, axis=1) / np.linalg.norm(theirs, axis=1)
        )
        print(
            f"Cosine with the vectors of transformers: mean {cosines.mean():.4f}, least {cosines.min():.4f}."
        )
    else:
        print("The peers are skipped: give --peers the Python of an environment that has them.")
    print_table(
        f"{encoder.record.layers} layers of {encoder.record.name}, {len(windows)} sentences",
        ["", "Sentences a core-second", "adnoun's ratio"],
        [(name, speed, ours / speed) for name, speed in speeds.items()],
    )


def run_peers(python: str, task: dict) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "task.json").write_text(json.dumps(task))
        command = [python, "-c", "from benchmarks.encoder_peers import main; main()", folder]
        subprocess.run(command, check=True, cwd=Path(__file__).resolve().parents[1])
        return json.loads(Path(folder, "peers.json").read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--peers", metavar="PYTHON")
    arguments = parser.parse_args()
    main(arguments.quick, arguments.peers)
