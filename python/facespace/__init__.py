"""Face recognition with eigenfaces, Fisherfaces and their kin.

Given a folder of pictures for each person:

    model = facespace.Recognizer().fit("people")
    model.identify("photo.jpg").label  # A name, or None for a stranger.

`PCA` and `LDA` are scikit-learn estimators, and `facespace.opencv` stands in for `cv2.face`.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import opencv as opencv
    from ._appearance import AppearanceModel as AppearanceModel
    from ._appearance import Fit as Fit
    from ._channel import Guess as Guess
    from ._channel import Labelling as Labelling
    from ._channel import follow as follow
    from ._channel import group as group
    from ._channel import label as label
    from ._core import __version__ as __version__
    from ._core import set_thread_count as set_thread_count
    from ._core import thread_count as thread_count
    from ._demo import Demo as Demo
    from ._demo import demo as demo
    from ._detection import Blob as Blob
    from ._detection import Detector as Detector
    from ._detection import Face as Face
    from ._detection import Octave as Octave
    from ._detection import detect as detect
    from ._detection import find_blobs as find_blobs
    from ._detection import scale_space as scale_space
    from ._detection import search_face_space as search_face_space
    from ._errors import DataError as DataError
    from ._errors import Error as Error
    from ._errors import FacespaceWarning as FacespaceWarning
    from ._errors import FileError as FileError
    from ._errors import ModelError as ModelError
    from ._errors import NotFittedError as NotFittedError
    from ._errors import OptionError as OptionError
    from ._estimators import LDA as LDA
    from ._estimators import PCA as PCA
    from ._evaluate import Evaluation as Evaluation
    from ._evaluate import Result as Result
    from ._evaluate import evaluate as evaluate
    from ._input import TextFile as TextFile
    from ._labels import Label as Label
    from ._landmarks import Marked as Marked
    from ._landmarks import read_landmarks as read_landmarks
    from ._landmarks import write_landmarks as write_landmarks
    from ._model_file import ModelFile as ModelFile
    from ._photos import AlignedFace as AlignedFace
    from ._photos import align as align
    from ._photos import annotate as annotate
    from ._photos import outline as outline
    from ._photos import read_frames as read_frames
    from ._progress import progress as progress
    from ._recognizer import Recognizer as Recognizer
    from ._recognizer import import_model as import_model
    from ._recognizer import load as load
    from ._results import Answer as Answer
    from ._results import Candidate as Candidate
    from ._results import Info as Info
    from ._results import Reconstruction as Reconstruction
    from ._results import Verification as Verification
    from ._shape import Lamp as Lamp
    from ._shape import MorphableModel as MorphableModel
    from ._shape import Recovery as Recovery
    from ._shape import Surface as Surface
    from ._shape import SurfaceFit as SurfaceFit
    from ._shape import recover_shape as recover_shape
    from ._streaming import memory_budget as memory_budget
    from ._synthesis import Synthesizer as Synthesizer
    from ._synthesis import Synthetic as Synthetic
else:
    # Each name is imported at its first use, so a program loads only what it needs.
    _NAMES = {
        "_appearance": ["AppearanceModel", "Fit"],
        "_channel": ["Guess", "Labelling", "follow", "group", "label"],
        "_core": ["set_thread_count", "thread_count", "__version__"],
        "_demo": ["Demo", "demo"],
        "_detection": [
            "Blob",
            "Detector",
            "Face",
            "Octave",
            "detect",
            "find_blobs",
            "scale_space",
            "search_face_space",
        ],
        "_errors": [
            "DataError",
            "Error",
            "FacespaceWarning",
            "FileError",
            "ModelError",
            "NotFittedError",
            "OptionError",
        ],
        "_estimators": ["LDA", "PCA"],
        "_evaluate": ["Evaluation", "Result", "evaluate"],
        "_input": ["TextFile"],
        "_labels": ["Label"],
        "_landmarks": ["Marked", "read_landmarks", "write_landmarks"],
        "_model_file": ["ModelFile"],
        "_photos": ["AlignedFace", "align", "annotate", "outline", "read_frames"],
        "_progress": ["progress"],
        "_recognizer": ["Recognizer", "import_model", "load"],
        "_results": ["Answer", "Candidate", "Info", "Reconstruction", "Verification"],
        "_shape": ["Lamp", "MorphableModel", "Recovery", "Surface", "SurfaceFit", "recover_shape"],
        "_streaming": ["memory_budget"],
        "_synthesis": ["Synthesizer", "Synthetic"],
    }
    _MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
    # The estimators are left out, since scikit-learn is optional.
    __all__ = sorted({"opencv", *_MODULE_OF} - {"__version__", *_NAMES["_estimators"]})

    def __getattr__(name: str) -> object:
        if name == "opencv":
            return import_module(".opencv", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'facespace' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f".{_MODULE_OF[name]}", __name__), name))

    def __dir__() -> list[str]:
        return __all__
