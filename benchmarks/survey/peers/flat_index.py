"""FAISS's exact index. It has no threshold to calibrate."""

import faiss
import numpy as np

from .reading import flush


def train_vectors() -> None:
    vectors = np.load("gallery.npy")
    index = faiss.IndexIDMap(faiss.IndexFlatL2(vectors.shape[1]))
    index.add_with_ids(vectors, np.load("gallery-labels.npy"))
    faiss.write_index(index, "peer.faiss")
    flush("peer.faiss")


def identify_vectors() -> None:
    faiss.read_index("peer.faiss").search(np.load("queries.npy"), 1)
