import pickle
import subprocess

import numpy as np
import pytest

import facespace


def photo(*placed):
    result = np.full((240, 320), 60, np.uint8)
    for face, x, y in placed:
        result[y : y + 112, x : x + 92] = face
    return result


@pytest.fixture(scope="module")
def model(orl):
    photos = [photo((face, 30 * i, 60)) for person in orl[:10] for i, face in enumerate(person[:5])]
    return facespace.Recognizer(treat_as="photos").fit(photos, np.repeat(np.arange(10), 5))


pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


def test_a_photo_gives_an_answer_for_each_face(model, orl):
    pair = photo((orl[1, 2], 10, 20), (orl[4, 2], 200, 100))
    answers = pickle.loads(pickle.dumps(model)).identify_faces(pair)
    assert [a.label for a in sorted(answers, key=lambda a: a.box)] == [1, 4]
    first, blank = model.identify([pair, photo()])
    assert (first.box, blank.verdict, blank.box) == (answers[0].box, "not_a_face", None)
    assert model.predict(pair) == first.label
    drawn = facespace.annotate(pair, answers)
    assert np.array_equal(drawn[..., ::-1], facespace.annotate(pair, answers, bgr=True))
    assert (drawn[..., 0] != drawn[..., 1]).any()


def test_a_face_can_be_picked(model, orl):
    pair = photo((orl[1, 2], 10, 20), (orl[4, 2], 200, 100))
    for number, answer in enumerate(model.identify_faces(pair), 1):
        assert model.identify(pair, face=number).box == answer.box
        assert model.verify(pair, label=answer.label, face=number)
    assert model.verify(pair, pair, face=(2, 2))
    assert not model.verify(pair, pair, face=(1, 2))
    with pytest.raises(facespace.DataError, match=r"shows 2 faces.*with face N"):
        model.verify(pair, label=1)


def test_align_finds_the_face_or_takes_its_eyes(orl):
    picture = photo((orl[0, 0], 100, 50))
    (found,) = facespace.align(picture, size=(48, 56))
    (given,) = facespace.align(picture, [*found.face.eyes, found.face.mouth], size=(48, 56))
    assert found.crop.shape == (56, 48)
    assert np.array_equal(found.crop, given.crop)
    assert facespace.align(photo()) == []
    with pytest.raises(facespace.DataError, match="rows of x and y"):
        facespace.align(picture, [1, 2, 3, 4])


def test_reads_frames_from_ffmpeg():
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=red:64x48", "-frames:v", "3"]
    with subprocess.Popen([*command, "-f", "yuv4mpegpipe", "-"], stdout=subprocess.PIPE) as ffmpeg:
        frames = np.array(list(facespace.read_frames(ffmpeg.stdout, colour=True)))
    assert frames.shape == (3, 48, 64, 3)
    assert np.abs(frames.astype(int) - [255, 0, 0]).max() < 5


@pytest.mark.parametrize("count", [1, 3, 48])
def test_eigenfeatures_decide_and_survive_edits_and_storage(faces, count):
    model = facespace.Recognizer("eigenfeatures").fit(faces.train[:count], faces.labels[:count])
    assert model.predict(faces.test[0]) == 0
    assert model.identify(np.zeros_like(faces.test[0])).verdict == "not_a_face"
    edited = pickle.loads(pickle.dumps(model)).add(faces.test[-1], 99).remove(99)
    assert edited.identify(faces.test) == model.identify(faces.test)
