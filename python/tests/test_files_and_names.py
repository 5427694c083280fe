"""Code pages, data frames, accents and forks."""

import multiprocessing
import threading

import cv2
import numpy as np
import pandas as pd
import pytest

import facespace
from facespace import opencv

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning", "ignore:.*fork:DeprecationWarning")


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16-le"])
def test_a_text_file_names_its_code_page(folder, tmp_path, encoding):
    path = tmp_path / "list.csv"
    path.write_text(f"{folder}/p0/0.png;René\n{folder}/p1/0.png;Zoë\n", encoding)
    with pytest.raises(facespace.DataError, match="TextFile"):
        facespace.Recognizer("nearest").fit(path)
    listed = facespace.TextFile(path, encoding)
    assert list(facespace.Recognizer("nearest").fit(listed).predict(listed)) == ["René", "Zoë"]


def test_a_data_frames_columns_are_matched_by_name(tmp_path):
    table = pd.DataFrame({"Width": [1.5, 9.5], "Height": [9.5, 1.5]})
    facespace.Recognizer().fit(table, ["ann", "bob"]).save(tmp_path / "m.fsp")
    model, turned = facespace.load(tmp_path / "m.fsp"), table.iloc[:, ::-1]
    turned.to_csv(tmp_path / "q.csv")
    for query in (turned, tmp_path / "q.csv", table.to_numpy()):
        assert list(model.predict(query)) == ["ann", "bob"]
    assert model.predict(turned.iloc[0]) == "ann"


def test_labels_are_composed(faces):
    labels = ["Zoe\u0308", "Zo\u00eb"] * 2 + ["Bob"] * 4
    model = facespace.Recognizer("nearest").fit(faces.train[:8], labels)
    assert list(model.classes_) == ["Bob", "Zo\u00eb"]
    assert model.score(faces.train[:8], labels) == 1
    with pytest.raises(facespace.DataError, match="empty label"):
        model.add(faces.test[0], " ")


def test_a_child_forked_during_an_edit_can_edit(faces):
    model = facespace.Recognizer("eigenfaces").fit(faces.train, faces.labels)
    editing, forked = threading.Event(), threading.Event()

    def slowly():
        editing.set()
        forked.wait()
        yield faces.test[0]

    editor = threading.Thread(target=model.add, args=(slowly(), 98))
    editor.start()
    editing.wait()
    child = multiprocessing.get_context("fork").Process(target=model.add, args=(faces.test[1], 99), daemon=True)
    child.start()
    forked.set()
    editor.join()
    child.join(60)
    assert child.exitcode == 0


KINDS = ["EigenFaceRecognizer", "FisherFaceRecognizer", "LBPHFaceRecognizer"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["m.json", "m.json.gz", "m.json?base64", "m.yml?base64", "m.xml?base64"])
def test_json_and_base64_pass_both_ways(faces, tmp_path, kind, name):
    path, info = f"{tmp_path}/{name}", 'O\'Zoë "data": [ {\\ : !!binary |'
    peer, ours, back = (getattr(module, kind).create() for module in (cv2.face, opencv, cv2.face))
    peer.train(list(faces.train[:16]), faces.labels[:16])
    peer.setLabelInfo(1, info)
    peer.write(path)
    ours.read(path)
    ours.write(path)
    back.read(path.removesuffix("?base64"))
    for model in (ours, back):
        assert model.getLabelInfo(1) == info
        for picture in faces.test[:8]:
            assert model.predict(picture) == pytest.approx(peer.predict(picture), rel=1e-4)


@pytest.mark.parametrize("scale", [1, 257, 1 << 20])
def test_lbph_on_wide_integers_is_opencvs(faces, scale):
    pictures = list(faces.train[:4].astype(np.int32) // 16 * 15 * scale)  # Coarse levels make flat regions.
    peer, ours = cv2.face.LBPHFaceRecognizer_create(), opencv.LBPHFaceRecognizer_create()
    for model in (peer, ours):
        model.train(pictures, faces.labels[:4])
    np.testing.assert_allclose(ours.getHistograms(), peer.getHistograms(), rtol=1e-6)
