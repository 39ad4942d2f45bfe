"""The same layers in transformers and in ONNX Runtime, on one thread. It needs those, and not adnoun."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

BATCH_SIZES = (8, 32)


def sentences_a_second(forward: Callable, batches: list[dict], repeats: int) -> float:
    forward(batches[0])
    times = []
    for _ in range(repeats):
        began = time.process_time()
        for batch in batches:
            forward(batch)
        times.append(time.process_time() - began)
    return sum(len(batch["input_ids"]) for batch in batches) / min(times)


def sorted_batches(pieces: list[list[int]], size: int, padding: int) -> list[dict]:
    pieces, batches = sorted(pieces, key=len, reverse=True), []
    for first in range(0, len(pieces), size):
        rows = pieces[first : first + size]
        ids = np.array([row + [padding] * (len(rows[0]) - len(row)) for row in rows])
        batches.append({"input_ids": ids, "attention_mask": (ids != padding).astype(np.int64)})
    return batches


def main() -> None:
    """Reads `task.json` in the folder that is its argument, and writes `peers.json` there."""
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModel, logging

    folder = Path(sys.argv[1])
    task = json.loads((folder / "task.json").read_text())
    logging.set_verbosity_error()  # it would list every weight of the layers that are left out
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)

    class LastLayer(torch.nn.Module):
        def __init__(self, attention: str) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(
                task["name"],
                revision=task["revision"],
                num_hidden_layers=task["layers"],
                add_pooling_layer=False,
                attn_implementation=attention,
            )

        def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    def calling(model: torch.nn.Module) -> Callable:
        return torch.inference_mode()(lambda batch: model(*map(torch.from_numpy, batch.values())).numpy())

    fused, plain = LastLayer("sdpa").eval(), LastLayer("eager").eval()
    padding = plain.model.config.pad_token_id
    example = sorted_batches(task["pieces"], 4, padding)[-1]
    torch.onnx.export(
        plain,
        tuple(map(torch.from_numpy, example.values())),
        folder / "float.onnx",
        input_names=list(example),
        dynamic_axes={name: {0: "batch", 1: "length"} for name in example},
        dynamo=False,
    )
    quantize_dynamic(folder / "float.onnx", folder / "int8.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "int8.onnx", options)
    peers = {
        "transformers, fused attention": calling(fused),
        "transformers, plain attention": calling(plain),
        "ONNX Runtime, 8 bits": lambda batch: session.run(None, batch)[0],
    }
    speeds = {
        name: max(
            sentences_a_second(forward, sorted_batches(task["pieces"], size, padding), task["repeats"])
            for size in BATCH_SIZES
        )
        for name, forward in peers.items()
    }
    states = [
        calling(fused)(sorted_batches([row], 1, padding)[0])[0]
        for row in task["pieces"][: len(task["spans"])]
    ]
    vectors = [
        rows[start:stop].mean(axis=0).tolist()
        for rows, (start, stop) in zip(states, task["spans"], strict=True)
    ]
    (folder / "peers.json").write_text(json.dumps({"speeds": speeds, "vectors": vectors}))
