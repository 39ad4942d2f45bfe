"""Generated texts and shards that take a study through every step, each of them on Spark."""

import gzip
import json

import numpy as np

STEPS = ("corpus", "ingest", "counts", "embed", "chain", "idioms")
TOPICS = (
    ("cold wet deep dark calm shallow", "river lake sea pool harbour ocean island valley"),
    ("loud soft sweet strange gentle clear", "voice song melody tune sound chorus noise whisper"),
    ("heavy wooden narrow tall empty ancient", "door table tower bridge wagon castle cabin fence"),
)
SETTINGS = """
[corpus]
sources = ["texts/*.jsonl"]
[counts]
sources = ["shards/*.gz"]
add_corpus = true
[vectors]
min_contexts = 2
[chaining]
threshold = 1
[idioms]
discover = 12
sense_words = 1
[spark]
partitions = 2
"""


def write_whole_study(folder):
    """Returns the settings file."""
    random = np.random.default_rng(0)
    topics = [[words.split() for words in topic] for topic in TOPICS]
    every_adjective = [word for adjectives, _ in topics for word in adjectives]

    def pair(topic, decade):
        adjectives, nouns = topics[topic]
        known = adjectives[: 3 + decade] if random.random() < 0.93 else every_adjective
        return random.choice(known), random.choice(nouns)

    for name in ("texts", "shards"):
        (folder / name).mkdir(parents=True)
    for decade in range(4):
        documents, lines = [], []
        for number in range(30):
            year, topic = 1800 + 10 * decade + number % 10, number % 3
            pairs = [" ".join(pair(topic, decade)) for _ in range(36)]
            sentences = (
                f"The {a} was near a {b} and the {c}." for a, b, c in zip(*[iter(pairs)] * 3, strict=True)
            )
            documents.append(
                json.dumps({"id": f"{year}-{number}", "year": year, "text": " ".join(sentences)})
            )
            lines.append("{}_ADJ {}_NOUN\t{}\t3\t1\n".format(*pair(topic, decade), year))
        (folder / "texts" / f"{decade}.jsonl").write_text("\n".join(documents))
        (folder / "shards" / f"{decade}.gz").write_bytes(gzip.compress("".join(lines).encode()))
    (folder / "study.toml").write_text(SETTINGS)
    return folder / "study.toml"
