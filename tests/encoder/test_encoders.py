import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from adnoun.core.errors import UserError
from adnoun.encoder.encoding import Encoder, Window, window
from adnoun.encoder.models import DEFAULT_ENCODER, DEFAULT_REVISION, prepare_encoder, read_record
from support.tiny_encoder import reference_states, write_model
from support.web import serving

PREPARE = (
    "import sys; from adnoun.encoder.models import prepare_encoder; print(prepare_encoder(*sys.argv[1:]))"
)


def kept(cache):
    return [path for path in cache.glob("*") if path.is_dir()]


@pytest.mark.parametrize(
    ("kind", "layers", "first_position"), [("bert", 2, 0), ("roberta", 1, 2), ("distilbert", 2, 0)]
)
def test_a_folder_gives_the_vectors_of_plain_arithmetic(tmp_path, cache, kind, layers, first_position):
    weights = write_model(tmp_path / "model", kind)
    encoder = Encoder(prepare_encoder(str(tmp_path / "model"), layers))
    [words], [context] = encoder.encode([window("We cut the Red  tapes ok", 11, 21)])
    pieces = ["[CLS]", "we", "cut", "the", "red", "tape", "##s", "o", "##k", "[SEP]"]
    states = reference_states(weights, pieces, layers, first_position)
    np.testing.assert_allclose(words, states[4:7].mean(axis=0), atol=0.08)
    np.testing.assert_allclose(context, states[[1, 2, 3, 7, 8]].mean(axis=0), atol=0.08)


def test_a_folder_is_known_by_its_contents(tmp_path, cache):
    write_model(tmp_path / "one")
    shutil.copytree(tmp_path / "one", tmp_path / "copy")
    one, copy = (read_record(prepare_encoder(str(tmp_path / name))) for name in ("one", "copy"))
    assert (one.name, one.layers) == ("one", 2)
    assert (one.revision, one.digest) == (copy.revision, copy.digest)
    write_model(tmp_path / "one", seed=1)
    changed = read_record(prepare_encoder(str(tmp_path / "one")))
    assert changed.revision != one.revision and changed.digest != one.digest


def test_a_converted_folder_can_be_carried_elsewhere_but_not_in_part(tmp_path, cache):
    write_model(tmp_path / "model")
    converted = prepare_encoder(str(tmp_path / "model"))
    record, carried = read_record(converted), tmp_path / "carried"
    shutil.move(converted, carried)
    shutil.rmtree(tmp_path / "model")
    assert Encoder(prepare_encoder(str(carried))).record == record
    os.truncate(carried / "model.bin", 100)
    with pytest.raises(UserError, match="is incomplete"):
        prepare_encoder(str(carried))


def test_two_processes_share_one_conversion(tmp_path, cache):
    write_model(tmp_path / "model")
    command = [sys.executable, "-c", PREPARE, str(tmp_path / "model")]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    printed = [process.communicate()[0].strip() for process in both]
    [folder] = kept(cache)
    assert printed == [str(folder)] * 2 and read_record(folder).name == "model"


@pytest.mark.parametrize(
    ("file", "contents", "cause"),
    [
        ("model.safetensors", None, "lacks model.safetensors"),
        ("model.safetensors", "version https://git-lfs", "weights cannot be read"),
        ("tokenizer.json", "{}", "tokenizer cannot be read"),
        ("config.json", "<html>", "Cannot use"),
        ("config.json", "[1]", "Cannot use"),
        ("config.json", json.dumps({"model_type": "gpt2"}), "model_type is gpt2"),
        (
            "config.json",
            json.dumps({"model_type": "bert", "hidden_act": "gelu"}),
            "lacks 'num_hidden_layers'",
        ),
    ],
)
def test_a_bad_folder_is_refused_and_leaves_nothing(tmp_path, cache, file, contents, cause):
    write_model(tmp_path / "model")
    path = tmp_path / "model" / file
    path.write_text(contents) if contents else path.unlink()
    with pytest.raises(UserError, match=f'{cause}.*idioms.encoder = "none"'):
        prepare_encoder(str(tmp_path / "model"))
    assert not kept(cache)


def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path, cache):
    with pytest.raises(UserError, match="neither a folder nor a name"):
        prepare_encoder(str(tmp_path / "absent"))


def test_a_model_that_cannot_be_had_is_an_error_with_cures(tmp_path, cache):
    with serving() as hub:
        variables = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
        failed = subprocess.run(
            [sys.executable, "-c", PREPARE], env=variables, capture_output=True, text=True
        )
    assert any(DEFAULT_REVISION in name for _, name, _ in hub.requests)
    for words in ("UserError: Cannot download", "adnoun fetch", 'idioms.encoder = "none"'):
        assert words in failed.stderr
    assert not kept(cache)


def test_the_cached_default_opens_without_the_hub_or_heavy_libraries(encoder):
    assert (encoder.record.name, encoder.record.revision) == (DEFAULT_ENCODER, DEFAULT_REVISION)
    script = (
        "import sys; import adnoun.encoder.literalness; from adnoun.encoder.models import prepare_encoder;"
        "adnoun.encoder.encoding.open_encoder(prepare_encoder()); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"huggingface_hub", "torch", "transformers", "sklearn", "scipy", "numba"} & set(loaded.split())


def test_vectors_do_not_depend_on_the_batch(encoder):
    words = "the old clerk tied each bundle of letters and went home by the river before dark".split()  # noqa: SIM905
    windows = [Window(" ".join(words[:n]), "red tape", " " + words[m]) for n in (0, 3, 15) for m in range(7)]
    together = np.hstack(encoder.encode(windows))
    assert len(np.unique(together, axis=0)) == len(windows)
    assert np.array_equal(together, [np.hstack(encoder.encode([one]))[0] for one in windows])
    assert np.array_equal(together[::-2], np.hstack(encoder.encode(windows[::-2])))


def test_a_huge_sentence_costs_no_more_than_another(encoder):
    text = "and red tape " * 6000
    near = window(text, 39_004, 39_012)
    assert near.words == "red tape" and len("".join(near)) < 300
    assert len(encoder.pieces(near)[0]) == 28
    assert len(encoder.pieces(window("語" * 80_000, 100, 70_000))[0]) == 58


def test_typography_and_special_tokens_are_only_text(encoder):
    usual = encoder.pieces(Window("it's all \"", "red tape", '" now'))
    assert encoder.pieces(Window("it’s\n all “", "red\ttape", "” now")) == usual
    assert encoder.pieces(Window("IT'S ALL \"", "RED TAPE", '" NOW')) == usual
    opening, *inside, closing = encoder.pieces(Window("<s> a", "b", " </s>"))[0]
    assert not {opening, closing} & set(inside)


def test_no_windows_and_no_context(encoder):
    assert encoder.encode([]).words.shape == (0, 768)
    assert np.isfinite(encoder.encode([Window("", "red tape", ""), Window("", " ", "")])).all()
