"""The step `corpus` on 41M words, beside bare tokenising and tagging; its memory; and two cores against one.

python -m benchmarks.corpus [--quick] [speed] [memory] [cores]
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from benchmarks.common import best_seconds, peak_memory, pinned, print_table, shared_data

CHARACTERS_AT_ONCE = 3 << 20


def share_of(files: list[Path], share: float, target: Path) -> Path:
    """The first lines of each file, as one file."""
    with gzip.open(target, "wt", encoding="utf-8", compresslevel=1) as out:
        for file in files:
            lines = gzip.decompress(file.read_bytes()).decode().splitlines(keepends=True)
            out.writelines(lines[: int(len(lines) * share)])
    return target


def our_tagger(job: tuple[list[Path], int]) -> None:
    """Split, tokenise and tag every other stretch of the files. Nothing is kept."""
    from adnoun.corpus import context_rules
    from adnoun.corpus.sentences import split_sentences
    from adnoun.corpus.tokens import tokenise

    for text in _stretches(*job):
        context_rules.tag(tokenise(pa.array(split_sentences(text, "paragraphs")))[0])


def textblob_tagger(job: tuple[list[Path], int]) -> None:
    from textblob.en import parser

    for text in _stretches(*job):
        for paragraph in text.splitlines():
            for sentence in parser.find_tokens(paragraph):
                parser.find_tags(sentence.split(" "))


def _stretches(files: list[Path], half: int):
    turn = 0
    for file in files:
        with gzip.open(file, "rt", encoding="utf-8") as stream:
            while text := stream.read(CHARACTERS_AT_ONCE) + stream.readline():
                turn += 1
                if turn % 2 == half:
                    yield text


def bare_seconds(tagger, files: list[Path], warm_up: Path) -> float:
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(tagger, [([warm_up], 1)] * 2))
        return best_seconds(lambda: list(pool.map(tagger, [(files, 0), (files, 1)])))


def run_stages(folder: str, corpora: list[list[str]]) -> None:
    """In a process of its own: one session, and the step on each corpus. The first only starts things up."""
    from adnoun.pipeline.run import run_study
    from adnoun.settings import parse_settings
    from adnoun.spark.session import start_session

    spark, results = None, []
    for sources in corpora:
        workspace = tempfile.mkdtemp(dir=folder)
        settings = parse_settings(
            {
                "workspace": workspace,
                "corpus": {"sources": sources},
                "tracking": {"enabled": False},
            }
        )
        spark = spark or start_session(settings)
        with peak_memory() as peak:
            output = run_study(settings, "corpus", spark).outputs["corpus"]
        times = {"seconds": output.seconds, **output.facts["seconds"]}
        results.append({"tokens": output.facts["tokens"], **times, **asdict(peak)})
    print(json.dumps(results[1:]))


def stages(cores: int, folder: Path, *corpora: list[Path]) -> list[dict]:
    sources = [list(map(str, corpus)) for corpus in corpora]
    call = f"from benchmarks.corpus import run_stages; run_stages({str(folder)!r}, {sources})"
    answer = subprocess.run([*pinned(cores), sys.executable, "-c", call], stdout=subprocess.PIPE, check=True)
    return json.loads(answer.stdout.splitlines()[-1])


def speed(files: list[Path], folder: Path, warm_up: Path) -> None:
    tenth = share_of(files, 0.1, folder / "tenth.txt.gz")
    small, whole = stages(2, folder, [warm_up], [tenth], files)
    ours = bare_seconds(our_tagger, files, warm_up)
    textblob = bare_seconds(textblob_tagger, [tenth], warm_up) * whole["tokens"] / small["tokens"]
    rows = [
        ("the step: read, drop reprints, tag, lemmatise, pair, write", whole["seconds"], 1.0),
        ("bare, by textblob (scaled up from a tenth)", textblob, whole["seconds"] / textblob),
        ("bare, by the bundled tagger", ours, whole["seconds"] / ours),
    ]
    print_table(f"{whole['tokens']:,} tokens on two cores", ["", "seconds", "the step takes, times"], rows)


def memory(files: list[Path], folder: Path, warm_up: Path) -> None:
    tenth = share_of(files, 0.1, folder / "tenth.txt.gz")
    runs = stages(2, folder, [warm_up], [tenth], files)
    columns = ["tokens", "driver", "jvm", "worker"]
    print_table("Peak memory in GB", columns, [[run[name] for name in columns] for run in runs])


def cores(files: list[Path], folder: Path, warm_up: Path) -> None:
    one_file = share_of(files, 0.6, folder / "one.txt.gz")
    one, two = (stages(count, folder, [warm_up], [one_file])[0] for count in (1, 2))
    phases = {name: name for name in ("reading", "tagging", "pairs")} | {"the whole step": "seconds"}
    rows = [(name, one[key], two[key], one[key] / two[key]) for name, key in phases.items()]
    print_table(
        f"One gzip file of {two['tokens']:,} tokens", ["", "one core, s", "two cores, s", "speed-up"], rows
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parts", nargs="*", default=["speed", "memory", "cores"])
    options.add_argument("--quick", action="store_true", help="a tenth of the text")
    arguments = options.parse_args()
    files = sorted((shared_data() / "text" / "modern").glob("*.gz"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        warm_up = share_of(files[:1], 0.1, folder / "warm-up.txt.gz")
        if arguments.quick:
            files = [share_of(files, 0.1, folder / "quick.txt.gz")]
        for part in arguments.parts:
            {"speed": speed, "memory": memory, "cores": cores}[part](files, folder, warm_up)


if __name__ == "__main__":
    main()
