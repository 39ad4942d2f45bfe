"""Files of vectors as their makers write them."""

import pickle

import numpy as np


def write_histwords(folder, year, vectors, vocabulary="pkl", dtype=np.float64):
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / f"{year}-w.npy", np.array(list(vectors.values()), dtype))
    words = pickle.dumps(list(vectors), 0) if vocabulary == "pkl" else "\r\n".join(vectors).encode()
    (folder / f"{year}-vocab.{vocabulary}").write_bytes(words)
