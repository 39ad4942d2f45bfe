"""Whether a novel gives the same pairs however it is printed or stored.

python -m benchmarks.text_forms [--quick] [--novels 15 35 55 75 95]
"""

import argparse
import gzip
import json
import random
import re
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

from adnoun.corpus.sentences import split_sentences
from adnoun.corpus.tagging import annotate
from benchmarks.common import print_table, shared_data
from benchmarks.tagging import read, scores
from tests.support.documents import as_docx, as_epub, as_html, in_gutenberg_wrapper

LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}


def capitalised_nouns(text: str) -> str:
    """Each word that the bundled tagger takes for a common noun gets a capital."""
    paragraphs = [split_sentences(paragraph) for paragraph in text.split("\n\n")]
    rows = iter(annotate(sentence for paragraph in paragraphs for sentence in paragraph).to_pylist())

    def rewritten(row) -> str:
        letters = list(row["text"])
        for start, tag in zip(row["starts"], row["tags"], strict=True):
            if tag == "NOUN":
                letters[start] = letters[start].upper()
        return "".join(letters)

    return "\n\n".join(" ".join(rewritten(next(rows)) for _ in paragraph) for paragraph in paragraphs)


def long_s(text: str) -> str:
    return re.sub(r"s(?=[a-z])", "ſ", text)


def ligatures(text: str) -> str:
    return re.sub("|".join(LIGATURES), lambda found: LIGATURES[found[0]], text)


def soft_hyphens(text: str) -> str:
    return re.sub(r"[A-Za-z]{3}(?=[a-z]{2})", "\\g<0>\u00ad", text)


def invisible_characters(text: str) -> str:
    """After every tenth word or so, and with accents decomposed."""
    chance = random.Random(0)
    marked = re.sub(" ", lambda _: chance.choice(["\u200b ", " \ufeff", "\u200e ", *[" "] * 27]), text)
    return unicodedata.normalize("NFD", marked)


def emphasis(text: str) -> str:
    """A fifth of the stretches of one to three words, in _x_, *x* or **x**."""
    chance = random.Random(0)

    def marked(found) -> str:
        mark = chance.choice(["_", "*", "**"]) if chance.random() < 0.2 else ""
        return mark + found[0] + mark

    return re.sub(r"(?<!\S)[A-Za-z]+(?: [A-Za-z]+){0,2}[,.]?(?!\S)", marked, text)


def all_at_once(text: str) -> str:
    return long_s(ligatures(soft_hyphens(emphasis(capitalised_nouns(text)))))


# Each form's suffix, and what turns a novel into the file's text or bytes.
FORMS = {
    "capitalised nouns": (".txt", capitalised_nouns),
    "long s": (".txt", long_s),
    "ligatures": (".txt", ligatures),
    "soft hyphens": (".txt", soft_hyphens),
    "invisible characters": (".txt", invisible_characters),
    "emphasis": (".txt", emphasis),
    "capitals, emphasis, soft hyphens, ligatures and long s": (".txt", all_at_once),
    "Project Gutenberg's wrapper": (".txt", in_gutenberg_wrapper),
    "HTML": (".html", as_html),
    "EPUB": (".epub", as_epub),
    "DOCX": (".docx", as_docx),
}


def novels(numbers: list[int]) -> list[str]:
    """The novels at these places, with a blank line between paragraphs."""
    lines = []
    for path in sorted((shared_data() / "text" / "dated").glob("novels-*.jsonl.gz")):
        lines += gzip.decompress(path.read_bytes()).splitlines()
    return [re.sub(r"\n+", "\n\n", json.loads(lines[number])["text"]) for number in numbers]


def pairs_in(content: str | bytes, suffix: str) -> Counter:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"novel{suffix}")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Counter(tuple(pair.values()) for row in read(path, "lemma") for pair in row["pairs"])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--novels", type=int, nargs="+", default=[15, 35, 55, 75, 95])
    options.add_argument("--quick", action="store_true", help="only the first of them")
    arguments = options.parse_args()
    texts = novels(arguments.novels[:1] if arguments.quick else arguments.novels)
    clean = [pairs_in(text, ".txt") for text in texts]
    rows = []
    for name, (suffix, rewrite) in FORMS.items():
        found = [
            scores(pairs_in(rewrite(text), suffix), gold) for text, gold in zip(texts, clean, strict=True)
        ]
        rows.append((name, min(one[0] for one in found), min(one[1] for one in found)))
    title = f"The worst of {len(texts)} novels, with {sum(gold.total() for gold in clean):,} pairs in all"
    print_table(title, ["form", "precision", "recall"], rows)


if __name__ == "__main__":
    main()
