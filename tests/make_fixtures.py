"""Writes a small model of each kind, from rendered faces, with its answers: make_fixtures.py FOLDER

Run it once for each new format version, into a new folder under tests/fixtures. The older folders never change.
"""

import json
import os
import pickle
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import facespace

SMALL = (24, 28)


def answers_of(path):
    """Lists of labels and of numbers, for the pictures beside the file."""
    picture, photo = path.with_name("query.png"), path.with_name("photo.png")
    if path.suffix == ".fsp":
        model = facespace.load(path)
        answer = model.identify(photo if "photos" in path.name else picture, top=3)
        labels = [answer.verdict, *(candidate.label for candidate in answer.candidates), *model.classes_.tolist()]
        return labels, [answer.strangeness, *(candidate.distance for candidate in answer.candidates)]
    if path.suffix == ".fsd":
        face = facespace.Detector(path).detect(photo, threshold=-100)[0]
        return [], [*face.box, face.score]
    if path.suffix == ".fsa":
        return [], facespace.AppearanceModel(path).fit(photo).landmarks.ravel().tolist()
    if path.suffix == ".fsm":
        return [], facespace.MorphableModel(path).fit(picture).surface.depth[::7, ::6].ravel().tolist()
    if path.suffix == ".fss":
        return [], facespace.Surface(path).normals[::7, ::6].ravel().tolist()
    row = np.asarray(Image.open(picture).resize((4, 4), Image.Resampling.BOX), float).reshape(1, -1)
    return [], pickle.loads(path.read_bytes()).transform(row)[0].tolist()


def as_photo(portrait):
    return np.pad(portrait, 24, mode="edge")


def marks_of(photo):
    """Model-labelled: the eyes, the mouth and the corners of the box that the detector finds."""
    face = facespace.detect(photo)[0]
    x, y, width, height = face.box
    return [*face.eyes, face.mouth, (x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def write_recognizers(crops, labels):
    for method in ("eigenfilters", "eigenfaces", "fisherfaces", "lbph", "lighting", "nearest"):
        options = {"grid": (2, 2)} if method == "lbph" else {}
        facespace.Recognizer(method, **options).fit(crops, labels).save(f"{method}.fsp")
    facespace.Recognizer("eigenfeatures").fit(crops[2:4], labels[2:4]).save("eigenfeatures.fsp")
    recipe = facespace.Recognizer("eigenfaces", preprocess="tan-triggs,oval", metric="cosine", components=5)
    recipe.fit(crops[:-3], range(len(crops) - 3)).save("appended.fsp")
    facespace.ModelFile("appended.fsp").add(crops[-3:], [-1] * 3, keep_basis=True)
    with tempfile.TemporaryDirectory() as folder:
        facespace.load("eigenfaces.fsp").export(f"{folder}/eigen.yml")
        facespace.import_model(f"{folder}/eigen.yml", size=SMALL, threshold=900).save("imported.fsp")


def write_models_of_photos(portraits, labels):
    photos = [as_photo(portrait) for portrait in portraits]
    small = {"treat_as": "photos", "size": SMALL}
    facespace.Recognizer("fisherfaces", **small).fit(photos, labels).save("photos.fsp")
    modes = {"shape_modes": 3, "texture_modes": 3, "face_size": 32}
    facespace.AppearanceModel.train(photos, [marks_of(photo) for photo in photos], **modes).save("appearance.fsa")
    facespace.Recognizer("eigenfaces", appearance="appearance.fsa", **small).fit(photos, labels).save(
        "warped-photos.fsp"
    )
    facespace.Detector.train(portraits, effort=0.01).save("detector.fsd")


def write_models_of_values(crops, labels):
    surfaces = [facespace.recover_shape(crops[first : first + 3]).surface for first in range(0, len(crops), 3)]
    surfaces[0].save("surface.fss")
    facespace.MorphableModel.from_surfaces(surfaces, components=3).save("morphable.fsm")
    rows = crops.reshape(len(crops), 4, 7, 4, 6).mean(axis=(2, 4)).reshape(len(crops), -1)
    for name, estimator in (("pca", facespace.PCA(3)), ("lda", facespace.LDA())):
        Path(f"{name}.pickle").write_bytes(pickle.dumps(estimator.fit(rows, labels)))


def main(folder):
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    folder.mkdir(parents=True)
    os.chdir(folder)
    with tempfile.TemporaryDirectory() as cast:
        facespace.demo(cast)
        paths = sorted(Path(cast).glob("train/*-[1-5]/0[1-4].png"))
        pictures = [Image.open(path).convert("L") for path in paths]
    pictures[3].resize(SMALL, Image.Resampling.BOX).save("query.png")
    Image.fromarray(as_photo(pictures[3])).save("photo.png")
    del pictures[3::4], paths[3::4]
    labels = [path.parent.name for path in paths]
    crops = np.array([picture.resize(SMALL, Image.Resampling.BOX) for picture in pictures])
    write_recognizers(crops, labels)
    write_models_of_photos(np.array(pictures), labels)
    write_models_of_values(crops, labels)
    answers = {path.name: answers_of(path) for path in sorted(Path().iterdir()) if path.suffix != ".png"}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers.items())
    Path("answers.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
