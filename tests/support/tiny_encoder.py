"""A small random BERT or RoBERTa, in the hub's files, and its arithmetic written plainly."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax

WIDTH, HEADS, LAYERS = 32, 2, 2
WORDS = "the red tape cut we must hot water sticky rules box".split()  # noqa: SIM905
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS, *string.ascii_lowercase]
PIECES += [f"##{letter}" for letter in string.ascii_lowercase]
_DISTILBERT_NAMES = {
    "encoder.layer": "transformer.layer",
    "self.query": "q_lin",
    "self.key": "k_lin",
    "self.value": "v_lin",
    "attention.output.dense": "attention.out_lin",
    "attention.output.LayerNorm": "sa_layer_norm",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}


def write_model(folder, kind="bert", seed=0):
    """Returns the weights, under BERT's names."""
    random, weights = np.random.default_rng(seed), {}

    def add(name, *shape, centre=0.0, bias=True):
        weights[f"{name}.weight"] = random.normal(centre, 0.2, shape).astype(np.float32)
        if bias:
            weights[f"{name}.bias"] = random.normal(0, 0.2, shape[0]).astype(np.float32)

    for name, rows in {"word": len(PIECES), "position": 66, "token_type": 2}.items():
        add(f"embeddings.{name}_embeddings", rows, WIDTH, bias=False)
    add("embeddings.LayerNorm", WIDTH, centre=1)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{part}", WIDTH, WIDTH)
        add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        add(f"{layer}.attention.output.LayerNorm", WIDTH, centre=1)
        add(f"{layer}.output.LayerNorm", WIDTH, centre=1)

    config = {
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "hidden_act": "gelu",
        "pad_token_id": 1,
    }
    renamed = (
        {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"} if kind == "bert" else {}
    )
    if kind == "distilbert":
        config, renamed = {"n_layers": LAYERS, "n_heads": HEADS, "activation": "gelu"}, _DISTILBERT_NAMES
        del weights["embeddings.token_type_embeddings.weight"]
    stored = weights
    for old, new in renamed.items():
        stored = {name.replace(old, new): values for name, values in stored.items()}
    folder.mkdir(exist_ok=True)
    save_file({f"{kind}.{name}": values for name, values in stored.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config | {"model_type": kind}))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer()))
    return weights


def _tokenizer():
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    cleaning = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}
    return {
        "version": "1.0",
        "added_tokens": [{"id": n, "content": PIECES[n], "special": True} | flags for n in range(4)],
        "normalizer": {"type": "BertNormalizer"} | cleaning,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: number for number, piece in enumerate(PIECES)},
        },
    }


def reference_states(weights, pieces, layers, first_position):
    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][[PIECES.index(piece) for piece in pieces]]
    x = x + weights["embeddings.position_embeddings.weight"][first_position:][: len(pieces)]
    x = norm("embeddings", x + weights.get("embeddings.token_type_embeddings.weight", [0])[0])
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        parts = (
            np.hsplit(linear(f"{layer}.attention.self.{n}", x), HEADS) for n in ("query", "key", "value")
        )
        heads = [
            softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, axis=1) @ v for q, k, v in zip(*parts, strict=True)
        ]
        x = norm(f"{layer}.attention.output", x + linear(f"{layer}.attention.output.dense", np.hstack(heads)))
        wide = linear(f"{layer}.intermediate.dense", x)
        x = norm(f"{layer}.output", x + linear(f"{layer}.output.dense", wide * (1 + erf(wide / 2**0.5)) / 2))
    return x
