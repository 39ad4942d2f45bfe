"""The step `corpus` beside another checkout's, `adnoun check` beside the step, and many files beside one.

python -m benchmarks.corpus_costs [--quick] [--other CHECKOUT] [step] [files]

Each command runs in a process of its own, on two cores, with an empty workspace.
"""

import argparse
import gzip
import os
import re
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.common import best_seconds, pinned, print_table, shared_data
from benchmarks.corpus import share_of

OWN_CHECKOUT = Path(__file__).resolve().parents[1]


def timed(
    command: str, sources: list[Path], folder: Path, checkout: Path = OWN_CHECKOUT
) -> tuple[float, float]:
    """The seconds of a command from start to end, and those that it reports for its step, if any."""
    study = Path(tempfile.mkdtemp(dir=folder), "study.toml")
    study.write_text(f"[corpus]\nsources = {list(map(str, sources))}\n[tracking]\nenabled = false\n")
    call = [*pinned(2), sys.executable, "-m", "adnoun", command, str(study)]
    environment = os.environ | {"PYTHONPATH": str(checkout / "lib")}
    log = study.with_suffix(".log")
    with log.open("w") as output:
        seconds = best_seconds(
            lambda: subprocess.run(call, env=environment, stdout=output, stderr=output, check=True)
        )
    reported = re.search(r"done in ([\d.]+) s", log.read_text())
    return seconds, float(reported[1]) if reported else 0.0


def step(files: list[Path], folder: Path, other: Path | None) -> None:
    # The first run of a checkout compiles its modules.
    for checkout in filter(None, [OWN_CHECKOUT, other]):
        timed("corpus", [share_of(files[:1], 0.001, folder / "warm-up.txt.gz")], folder, checkout)
    whole, own = timed("corpus", files, folder)
    check = min(timed("check", files, folder)[0] for _ in range(2))
    rows = [("adnoun corpus", whole, own, 1.0), ("adnoun check", check, "", check / own)]
    if other:
        whole, others = timed("corpus", files, folder, other)
        rows.append(("adnoun corpus, in the other checkout", whole, others, others / own))
    header = ["", "start to end, s", "the step, s", "as a share of our step"]
    print_table("Plain modern text", header, rows)


def many_files(files: list[Path], folder: Path, count: int) -> None:
    """Each small file is one paragraph of Wikipedia."""
    paragraphs: list[str] = []
    for file in reversed(files):
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            paragraphs += islice((line for line in lines if len(line) > 200), count - len(paragraphs))
    (folder / "one.txt").write_text("\n".join(paragraphs), encoding="utf-8")
    for number, paragraph in enumerate(paragraphs):
        path = folder / "many" / f"part{number // 1000}" / f"text{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(paragraph, encoding="utf-8")
    one, many = (timed("corpus", [folder / name], folder) for name in ("one.txt", "many"))
    rows = [("one file", *one, 1.0), (f"{len(paragraphs):,} files", *many, many[0] / one[0])]
    title = f"The same {sum(map(len, paragraphs)):,} characters"
    print_table(title, ["", "start to end, s", "the step, s", "times one file"], rows)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parts", nargs="*", default=["step", "files"])
    options.add_argument("--other", type=Path, help="another checkout of adnoun, to compare the step with")
    options.add_argument("--quick", action="store_true", help="a fiftieth of the text and of the files")
    arguments = options.parse_args()
    files = sorted((shared_data() / "text" / "modern").glob("*.gz"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "step" in arguments.parts:
            texts = [share_of(files, 0.02, folder / "quick.txt.gz")] if arguments.quick else files
            step(texts, folder, arguments.other)
        if "files" in arguments.parts:
            many_files(files, folder, 2000 if arguments.quick else 100_000)


if __name__ == "__main__":
    main()
