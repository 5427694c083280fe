import pickle
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import facespace

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


def distances(model, faces):
    return [answer.candidates[0].distance for answer in model.identify(faces.test)]


def test_edits_from_many_threads_all_land(faces, tmp_path):
    path = tmp_path / "m.fsp"
    facespace.Recognizer("eigenfaces").fit(faces.train[:12], faces.labels[:12]).save(path)
    stored = facespace.ModelFile(path)

    def add(person):
        assert stored.add(faces.by_person[person, :4], person + 100, keep_basis=person % 2 == 0) == 4
        assert person + 100 in facespace.load(path).classes_
        stored.rename(person + 100, person, keep_basis=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(3, 12)))
    stored.remove(0)
    edited, fresh = (
        facespace.load(path),
        facespace.Recognizer("eigenfaces").fit(faces.train[4:], faces.labels[4:]),
    )
    assert edited.classes_.tolist() == list(range(1, 12))
    assert distances(edited, faces) == pytest.approx(distances(fresh, faces), rel=1e-3)


def test_an_append_knows_what_a_large_gallery_holds(tmp_path):
    path = tmp_path / "m.fsp"
    rows = np.random.default_rng(1).standard_normal((20000, 4), np.float32)
    labels = np.arange(len(rows)) % 700
    facespace.Recognizer("nearest").fit(rows[:-50], labels[:-50]).save(path)
    stored = facespace.ModelFile(path)
    with pytest.warns(facespace.FacespaceWarning, match="Left out 150"):
        assert stored.add(rows[-200:], labels[-200:], keep_basis=True) == 50
    assert stored.add(rows, labels, keep_basis=True) == 0
    with pytest.raises(facespace.DataError, match="cannot be mixed"):
        stored.add(rows[0], "alice")
    assert (facespace.load(path).predict(rows[-200:]) == labels[-200:]).all()


def test_an_imported_model_is_edited_only_on_its_basis(faces, tmp_path):
    path = tmp_path / "m.fsp"
    facespace.Recognizer("eigenfaces").fit(faces.train[4:], [f"p{n}" for n in faces.labels[4:]]).export(
        tmp_path / "m.yml"
    )
    facespace.import_model(tmp_path / "m.yml").save(path)
    stored = facespace.ModelFile(path)
    with pytest.raises(facespace.ModelError, match="keep_basis"):
        stored.remove("p1")
    with pytest.raises(facespace.ModelError, match="keep_basis"):
        stored.add(faces.train[:4], "new")
    assert [stored.add(faces.train[:4], "new", keep_basis=True) for _ in range(2)] == [4, 0]
    stored.remove("p1", keep_basis=True)
    stored.rename("new", "ann")
    model = facespace.load(path)
    assert model.predict(faces.train[0]) == "ann"
    assert "p1" not in model.classes_


def parts_of(path, names):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT content FROM parts WHERE name GLOB ?", [names]).fetchall()


def test_case_26_stored_sums_serve_edits_alone_and_go_with_a_removed_person(tmp_path):
    rows, labels = np.random.default_rng(1).integers(0, 256, (900, 12000), np.uint8), np.arange(900) // 10
    path, fresh = tmp_path / "m.fsp", tmp_path / "fresh.fsp"
    model = facespace.Recognizer("eigenfaces", components=3)
    model.fit(rows[:880], labels[:880]).save(fresh)
    assert parts_of(fresh, "sums.triangle")
    shutil.copy(fresh, path)
    file = facespace.ModelFile(path)
    file.add(rows[880:890], 88, keep_basis=True)
    file.add(rows[890:], 89)
    file.remove(88, 89)
    assert path.read_bytes() == fresh.read_bytes()
    file.remove(0, keep_basis=True)
    assert not parts_of(path, "sums.*")

    content = bytearray(fresh.read_bytes())
    content[content.index(parts_of(fresh, "sums.triangle")[0][0][200:232])] ^= 1
    path.write_bytes(content)
    assert facespace.load(path).predict(rows[15]) == 1
    with pytest.raises(facespace.ModelError, match="damaged"):
        file.remove(0)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM parts WHERE name = 'key-lists'")
    with pytest.raises(facespace.ModelError, match="damaged"):
        facespace.load(path)


@pytest.mark.parametrize("count", [401, 850])
def test_case_47_a_file_is_little_more_than_its_numbers(count, tmp_path):
    images = np.random.default_rng(1).integers(0, 256, (count, 112, 92), np.uint8)
    model = facespace.Recognizer("eigenfaces", components=400).fit(images, np.arange(count) // 10)
    model.save(tmp_path / "m.fsp")
    assert (tmp_path / "m.fsp").stat().st_size < 1.1 * (400 * 10304 * 4 + images.nbytes)
    for other in (facespace.load(tmp_path / "m.fsp"), pickle.loads(pickle.dumps(model))):
        assert other.identify(images[:9] // 2, top=3) == model.identify(images[:9] // 2, top=3)
