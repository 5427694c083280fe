"""OpenCV reading and writing its own file."""

import cv2

from .reading import flush

MODEL = cv2.face.EigenFaceRecognizer.create()
MODEL.read("exported.yml")


def export(_: str) -> None:
    MODEL.write("out.yml")
    flush("out.yml")


def import_model(_: str) -> None:
    cv2.face.EigenFaceRecognizer.create().read("exported.yml")
