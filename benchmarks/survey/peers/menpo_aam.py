"""menpofit's holistic model, in an environment of its own. A fit is given the true box."""

from __future__ import annotations

from typing import Any

import menpo.io
import numpy as np
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter


def load() -> Any:
    return menpo.io.import_pickle("peer.pkl")


def write(pictures: list[Any]) -> None:
    for number, picture in enumerate(pictures):
        menpo.io.export_image(picture.clip_pixels(0, 1), f"out-{number}.png", overwrite=True)


def appearance_train() -> None:
    pictures = [picture.crop_to_landmarks_proportion(0.2) for picture in menpo.io.import_images("gallery")]
    model = HolisticAAM(pictures, diagonal=150, max_shape_components=20, max_appearance_components=64)
    menpo.io.export_pickle(LucasKanadeAAMFitter(model, n_shape=[5, 20]), "peer.pkl", overwrite=True)


def appearance_fit() -> None:
    fitter = load()
    for picture in menpo.io.import_images("queries"):
        fitter.fit_from_bb(picture, picture.landmarks[None].bounding_box())


def rebuilt(amount: float) -> None:
    """The model's nearest face, `amount` times as far from the mean."""
    fitter, picture = load(), menpo.io.import_image("one.jpg")
    fit = fitter.fit_from_shape(picture, picture.landmarks[None], max_iters=2)
    shape, texture = fitter.aam.shape_models[-1].model, fitter.aam.appearance_models[-1]
    weights = fit.shape_parameters[-1][4:] / shape.eigenvalues**0.5
    write([fitter.aam.instance(amount * weights, amount * fit.appearance_parameters[-1] / texture.eigenvalues**0.5)])


def caricature() -> None:
    rebuilt(1.6)


def fill() -> None:
    rebuilt(1)


def sample() -> None:
    np.random.seed(0)  # noqa: NPY002, since menpofit draws from the global generator.
    model = load().aam
    write([model.random_instance() for _ in range(8)])
