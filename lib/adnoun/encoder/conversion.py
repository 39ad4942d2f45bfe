"""A BERT- or RoBERTa-family model's first layers, rewritten in 8 bits for CTranslate2."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import SafetensorError, safe_open

from adnoun.encoder.layers import Affine, HalfLayer, Layers
from adnoun.encoder.pieces import MOST_PIECES, open_tokenizer

_BERT_PARTS = {
    "layer": "encoder.layer",
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}
_DISTILBERT_PARTS = {
    "layer": "transformer.layer",
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "attended": "attention.out_lin",
    "attended_norm": "sa_layer_norm",
    "widen": "ffn.lin1",
    "narrow": "ffn.lin2",
    "norm": "output_layer_norm",
}
_DISTILBERT_KEYS = {
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
}
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_FAMILIES = ("bert", "distilbert", *_ROBERTAS)
_ACTIVATIONS = {
    "gelu": common_spec.Activation.GELU,
    "gelu_new": common_spec.Activation.GELUTanh,
    "relu": common_spec.Activation.RELU,
}
# Processors without VNNI add two products in 16 bits, which weights of up to 127 would overflow.
_LARGEST_WEIGHT = 63
_WORDS = "embeddings.word_embeddings.weight"
_SAMPLE = "The old house stood near a river, and in 1850 people said that it would not last much longer."


def convert(source: Path, target: Path, layers: int) -> tuple[int, str]:
    """Write the model in `source` into the folder `target`, and return the layers kept and their digest.

    A ValueError says why the model cannot be used.
    """
    config = read_config(source / "config.json")
    try:
        layers = min(layers, config["num_hidden_layers"])
        with safe_open(source / "model.safetensors", "numpy") as file:
            model, digest = _read_layers(config, file, layers)
        _copy_tokenizer(source / "tokenizer.json", target / "tokenizer.json", len(model.pieces))
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from None
    except (SafetensorError, TypeError) as error:
        raise ValueError(f"its weights cannot be read as 16- or 32-bit floats ({error})") from None
    if len(model.positions) < MOST_PIECES:
        raise ValueError(f"it reads fewer than {MOST_PIECES} pieces at once")
    model.centre(open_tokenizer(target / "tokenizer.json").encode(_SAMPLE).ids[:MOST_PIECES])
    spec = _specification(model, config["hidden_act"])
    # CTranslate2 wants a name for each piece, but is only ever given their numbers.
    spec.register_vocabulary([str(piece) for piece in range(spec.get_vocabulary_size())])
    spec.config.unk_token = spec.config.bos_token = spec.config.eos_token = "0"
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    spec.validate()
    spec.save(str(target))
    return layers, digest


def read_config(path: Path) -> dict[str, Any]:
    """A model's settings, under BERT's names. A ValueError says why it is not of a kind that can be run."""
    stored = json.loads(path.read_bytes())
    if not isinstance(stored, dict):
        raise ValueError("its config.json holds no settings")
    config = {_DISTILBERT_KEYS.get(key) or key: value for key, value in stored.items()}
    if config.get("model_type") not in _FAMILIES:
        raise ValueError(f"its model_type is {config.get('model_type')}, not one of {', '.join(_FAMILIES)}")
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("its positions are not absolute")
    if config.get("hidden_act") not in _ACTIVATIONS:
        raise ValueError(
            f"its activation is {config.get('hidden_act')}, not one of {', '.join(_ACTIVATIONS)}"
        )
    return config


def _copy_tokenizer(source: Path, target: Path, vectors: int) -> None:
    """Without its special tokens, so that "<s>" or "[MASK]" in a sentence is read as text."""
    tokenizer = dict(json.loads(source.read_bytes()))
    added = [token for token in tokenizer.get("added_tokens", []) if not token["special"]]
    changes = {"added_tokens": added, "padding": None, "truncation": None}
    target.write_text(json.dumps(tokenizer | changes), "utf-8")
    copy = open_tokenizer(target)
    if copy.get_vocab_size() > vectors:
        raise ValueError("its tokenizer has more pieces than it has vectors")
    if len(copy.encode("").ids) != 2:
        raise ValueError("its tokenizer does not mark the start and the end of a text")


def _read_layers(config: dict[str, Any], file: Any, layers: int) -> tuple[Layers, str]:
    """The first layers, and a digest of their weights."""
    stored, digest = file.keys(), hashlib.sha256()
    prefix = next((name.removesuffix(_WORDS) for name in stored if name.endswith(_WORDS)), "")
    # The first BERTs call a normalisation's weight and bias gamma and beta.
    names = {n.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): n for n in stored}

    def read(name: str) -> np.ndarray:
        values = file.get_tensor(names[name]).astype("<f4")
        digest.update(values)
        return values

    def affine(*parts: str) -> Affine:
        return Affine(*(np.concatenate([read(f"{p}.{kind}") for p in parts]) for kind in ("weight", "bias")))

    # RoBERTa counts positions from after the padding's number.
    first = config.get("pad_token_id", 1) + 1 if config["model_type"] in _ROBERTAS else 0
    positions = read("embeddings.position_embeddings.weight")[first:]
    is_distilbert = config["model_type"] == "distilbert"
    if not is_distilbert:  # every piece is of the first segment
        positions = positions + read("embeddings.token_type_embeddings.weight")[0]
    parts, blocks = _DISTILBERT_PARTS if is_distilbert else _BERT_PARTS, []
    for number in range(layers):
        at = {part: f"{parts['layer']}.{number}.{name}" for part, name in parts.items()}
        attention = affine(at["query"], at["key"], at["value"])
        blocks.append(HalfLayer(attention, affine(at["attended"]), affine(at["attended_norm"])))
        blocks.append(HalfLayer(affine(at["widen"]), affine(at["narrow"]), affine(at["norm"])))
    norm = affine("embeddings.LayerNorm")
    return Layers(read(_WORDS), positions, norm, blocks, config["num_attention_heads"]), digest.hexdigest()[
        :20
    ]


def _specification(model: Layers, activation: str) -> Any:
    encoder = transformer_spec.TransformerEncoderSpec(
        len(model.blocks) // 2,
        model.heads,
        pre_norm=False,
        activation=_ACTIVATIONS[activation],
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    _quantise(encoder.embeddings[0], model.pieces, 127)
    encoder.position_encodings.encodings = model.positions
    encoder.layernorm_embedding.gamma, encoder.layernorm_embedding.beta = model.norm.weight, model.norm.bias
    halves = []
    for layer in encoder.layer:
        halves.append((*layer.self_attention.linear, layer.self_attention.layer_norm))
        halves.append((layer.ffn.linear_0, layer.ffn.linear_1, layer.ffn.layer_norm))
    for (inner, outer, norm), block in zip(halves, model.blocks, strict=True):
        for linear, affine in ((inner, block.inner), (outer, block.outer)):
            _quantise(linear, affine.weight, _LARGEST_WEIGHT)
            linear.bias = affine.bias
        norm.gamma, norm.beta = block.norm.weight, block.norm.bias
    return transformer_spec.TransformerEncoderModelSpec(encoder)


def _quantise(spec: Any, matrix: np.ndarray, largest: int) -> None:
    spec.weight_scale = (largest / np.maximum(np.abs(matrix).max(axis=1), 1e-20)).astype(np.float32)
    spec.weight = np.rint(matrix * spec.weight_scale[:, None]).astype(np.int8)
