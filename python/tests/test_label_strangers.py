"""Quick slices of benchmarks/label_strangers.py and benchmarks/not_a_face.py."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import facespace

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import datasets
import galleries
import label_strangers
import not_a_face

pytestmark = [
    pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning"),
    pytest.mark.skipif(not os.environ.get("FACESPACE_DATA"), reason="FACESPACE_DATA is not set"),
]


def shares(cases, **options):
    return np.array([label_strangers.shares_named(case, **options) for case in cases]).T


@pytest.mark.parametrize(("method", "least_named"), [("eigenfilters", 0.8), ("lbph", 0.3), ("eigenfaces", 0.2)])
def test_label_names_members_and_no_strangers_in_any_kind_of_collection(method, least_named):
    members, strangers = shares(galleries.cases(["orl", "extyaleb"], 1, label_strangers.KINDS), method=method)
    assert np.nanmean(members) >= least_named
    assert strangers.mean() <= 0.015
    assert strangers.max() <= 0.1


def test_label_names_nobody_in_a_crowd_of_strangers():
    assert shares(label_strangers.crowds("val", 1))[1].mean() <= 0.015


def test_label_names_no_unlabelled_class_of_objects():
    cases = [*label_strangers.objects(5000, 1), *galleries.cases(["digits"], 1, [galleries.tidy, galleries.twins])]
    assert shares(cases)[1].mean() <= 0.015


def test_label_keeps_visitors_out_of_long_channels():
    members, strangers = shares(label_strangers.visitors("pointing04", 1))
    assert members.mean() >= 0.88
    assert strangers.mean() <= 0.05


def test_label_does_not_depend_on_the_range_of_levels(orl):
    def names(pictures):
        return facespace.label(pictures[:, 0], pictures[:, 1:].reshape(-1, 112, 92), labels=range(8)).labels

    assert np.mean(np.array(names(orl[:8])) == np.array(names(orl[:8] / np.float32(255)))) >= 0.95


@pytest.mark.parametrize("method", ["eigenfilters", "eigenfaces", "lbph"])
def test_follow_carries_a_name_behind_a_mask_but_not_to_masked_strangers(orl, method):
    model = facespace.Recognizer(method).fit(orl[:20, :5].reshape(-1, 112, 92), np.repeat(np.arange(20), 5))
    masked = np.where(np.arange(112)[:, None] > 56, 200, orl[:, 0]).astype(np.uint8)
    fade = [(orl[0, 0] * (1 - share) + masked[0] * share).astype(np.uint8) for share in np.linspace(0, 1, 12)]
    strangers = [face for face in masked[20:] if model.identify(face).label is None]
    assert len(strangers) >= 10
    assert list(facespace.follow(model, fade + strangers)) == [[0]] * len(fade) + [[None]] * len(strangers)


def test_a_face_in_a_new_pose_or_light_is_a_face_and_other_things_are_not(orl):
    model = facespace.Recognizer().fit(orl[:, 0], range(40))

    def refused(pictures):
        return np.mean([answer.verdict == "not_a_face" for answer in model.identify(not_a_face.stacked(pictures))])

    posed = datasets.pointing04(galleries.SIZE)[0]
    assert refused(posed.images[posed.labels > 8]) <= 0.16
    assert refused(galleries.source("yaleb50").odd.images) <= 0.03
    assert refused(not_a_face.wider_backgrounds()) >= 0.94
    assert refused(not_a_face.gradients()) >= 0.9
