import numpy as np
import pytest

import facespace

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


def test_labels_come_back_as_they_went_in_and_can_be_withdrawn(faces, tmp_path):
    others = faces.by_person[:, 1:].reshape(-1, *faces.train.shape[1:])
    truth = np.repeat(np.arange(12), 5).tolist()
    result = facespace.label(faces.by_person[:, 0], others.copy(), labels=range(12), true_labels=truth)
    assert result.labels == truth
    assert "Named rightly: 60" in repr(result)
    assert all(0.5 < guess.confidence <= 1 and guess.via for guess in result.guesses)
    model = result.recognizer()
    assert model.info().images == 72
    model.save(tmp_path / "m.fsp")
    facespace.ModelFile(tmp_path / "m.fsp").withdraw()
    assert model.withdraw().info().images == facespace.load(tmp_path / "m.fsp").info().images == 12
    assert result.recognizer(extend=model).info().images == 72


def test_grouping_finds_the_people(faces):
    groups = [guess.group for guess in facespace.group(faces.train).guesses]
    assert len(set(groups) - {None}) == len(set(zip(groups, faces.labels, strict=True))) == 12


def test_a_name_follows_a_changing_picture_but_not_a_cut():
    textures = np.random.default_rng(1).integers(0, 256, (3, 16, 60)).repeat(3, axis=1).repeat(3, axis=2)
    views = textures.astype(np.uint8)
    model = facespace.Recognizer().fit(views[:2, :, :48], [7, 8])
    frames = [*(views[0, :, x : x + 48] for x in range(0, 60, 2)), views[2, :, :48]]
    assert model.identify(frames[-2]).label is None
    assert list(facespace.follow(model, frames)) == [[7]] * 30 + [[None]]


def test_bursts_of_near_copies_get_the_names_that_single_pictures_get(orl):
    people = orl[:12]
    singles = people[:, 1:].reshape(-1, 112, 92)
    grain = np.random.default_rng(1).normal(0, 2, (8, *singles.shape))
    bursts = np.clip(singles + grain, 0, 255).astype(np.uint8).reshape(-1, 112, 92)
    result = facespace.label(people[:, 0], bursts, labels=range(12))
    assert np.mean(np.array(result.labels) == np.tile(np.arange(len(singles)) // 9, 8)) > 0.9


@pytest.mark.parametrize("each", [1, 3, 9])
def test_strangers_stay_unnamed_when_everybody_has_few_pictures(orl, each):
    result = facespace.label(orl[::2, 0], orl[:, 1 : 1 + each].reshape(-1, 112, 92), labels=range(0, 40, 2))
    names = np.array(result.labels).reshape(40, each)
    assert np.mean(names[::2] == np.arange(0, 40, 2)[:, None]) > 0.7
    assert np.mean([name is not None for name in names[1::2].ravel()]) <= 0.1


def test_strangers_stay_unnamed_in_a_collection_with_no_crowd(orl):
    named = []
    for seed in range(8):
        cast = np.random.default_rng(seed).permutation(orl[:, seed])[:14]
        named += facespace.label(cast[::2], cast[1::2], labels=range(7)).labels
    assert np.mean([name is not None for name in named]) <= 0.04
