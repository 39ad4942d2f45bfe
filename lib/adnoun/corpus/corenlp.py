"""Constituency trees for raw text, by the English PCFG parser of Stanford CoreNLP.

CoreNLP is under the GPL and no part of adnoun: it is downloaded when asked for, and run as a program.
"""

import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from adnoun.core.errors import UserError
from adnoun.corpus.readers.trees import BRACKETS, read_tree
from adnoun.corpus.records import Sentence
from adnoun.io import jars

VERSION = "4.5.10"
LIBRARY = f"edu.stanford.nlp:stanford-corenlp:{VERSION}"
MODELS = f"{LIBRARY}:models"
# The parser's time grows with the cube of a sentence's length.
MAX_TOKENS = 100

_PROGRAM = [
    "edu.stanford.nlp.parser.lexparser.LexicalizedParser",
    *("-tokenized", "-sentences", "newline", "-encoding", "utf-8", "-outputFormat", "oneline"),
    "edu/stanford/nlp/models/lexparser/englishPCFG.ser.gz",
]
_AS_IN_TREEBANK = str.maketrans(
    {mark: name for name, mark in BRACKETS.items()} | {"’": "'", "“": "``", "”": "''"}
)


def class_path() -> str:
    return os.pathsep.join(str(jar) for coordinates in (LIBRARY, MODELS) for jar in jars.resolve(coordinates))


def parse_sentences(sentences: list[list[str]], counts: Counter[str]) -> list[Sentence]:
    """Each sentence with Penn tags and its tree, or with neither if it is too long or has no parse."""
    wanted = [at for at, words in enumerate(sentences) if 0 < len(words) <= MAX_TOKENS]
    lines = [" ".join(sentences[at]).translate(_AS_IN_TREEBANK) for at in wanted]
    results = [Sentence(words, [""] * len(words), 0) for words in sentences]
    for at, tree in zip(wanted, _trees(lines) if lines else [], strict=True):
        parsed = read_tree(tree, 0)
        if len(parsed.words) == len(sentences[at]):
            results[at] = parsed
    counts["unparsed sentences"] += sum(result.tree is None for result in results)
    return results


def _trees(lines: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sentences.txt")
        path.write_text("\n".join(lines) + "\n", "utf-8")
        java = [str(jars.java_home() / "bin" / "java"), "-Xmx2g", "-XX:+UseSerialGC", "-cp", class_path()]
        answer = subprocess.run(
            [*java, *_PROGRAM, str(path)], capture_output=True, encoding="utf-8", errors="replace"
        )
    trees = [line for line in answer.stdout.split("\n") if line.startswith("(")]
    if answer.returncode or len(trees) != len(lines):
        raise UserError(f"CoreNLP parsed {len(trees)} of {len(lines)} sentences: {answer.stderr[-500:]}")
    return trees
