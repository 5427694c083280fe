"""What is timed. Each job starts and ends with files in its scene's folder."""

from __future__ import annotations

from typing import NamedTuple


class Peer(NamedTuple):
    title: str
    module: str  # In survey/peers. It has a function of the job's name.


class Job(NamedTuple):
    name: str  # Of the function in in_python.py, in in_cpp.cpp and in the peer's module.
    scene: str
    command: str
    peer: Peer
    method: str = ""
    needs: tuple[str, ...] = ()  # Jobs of the same scene and method, whose files it reads.

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.name.replace("_", " "), self.method)))


LBPH = Peer("OpenCV LBPH", "lbph")
NUMPY = Peer("NumPy", "subspaces")
SKLEARN = Peer("scikit-learn", "learners")
FAISS = Peer("FAISS", "flat_index")
CASCADE = Peer("OpenCV cascade", "cascade")
WARPS = Peer("OpenCV warps", "warps")
SHAPES = Peer("NumPy", "shapes")
MENPOFIT = Peer("menpofit", "menpo_aam")
EIGEN = Peer("OpenCV Eigen", "eigen_files")
NO_PEER = Peer("Reading the pictures", "reading")

PEERS_OF_METHODS = {
    "eigenfilters": LBPH,
    "eigenfaces": NUMPY,
    "fisherfaces": NUMPY,
    "lbph": LBPH,
    "eigenfeatures": LBPH,
    "lighting": SHAPES,
}


def recognition(scene: str, method: str) -> list[Job]:
    peer = PEERS_OF_METHODS[method]
    components = "--components 100" if method == "eigenfaces" else ""
    return [
        Job("train", scene, f"train gallery -o {method}.fsp --method {method} {components}", peer, method),
        Job("identify", scene, f"identify {method}.fsp queries", peer, method, ("train",)),
    ]


def upkeep(method: str) -> list[Job]:
    """The edits work on edited.fsp, a fresh copy of the model."""
    components = "--components 100" if method == "eigenfaces" else ""
    commands = {
        "verify": f"verify {method}.fsp one.png two.png",
        "info": f"info {method}.fsp",
        "add": "add edited.fsp new",
        "enrol": "add edited.fsp new --keep-basis",
        "remove": "remove edited.fsp 1",
        "rename": "rename edited.fsp 1 first",
    }
    peer = PEERS_OF_METHODS[method]
    return [
        *(Job(name, "crops", command, peer, method, ("train",)) for name, command in commands.items()),
        Job("train_other", "crops", f"train other -o other-{method}.fsp --method {method} {components}", peer, method),
        Job(
            "merge",
            "crops",
            f"merge {method}.fsp other-{method}.fsp -o out.fsp",
            peer,
            method,
            ("train", "train_other"),
        ),
    ]


def on_eigenfaces(name: str, command: str, peer: Peer, *needs: str) -> Job:
    return Job(name, "crops", command, peer, "eigenfaces", needs)


def on_marked(name: str, command: str, peer: Peer, *needs: str) -> Job:
    return Job(name, "marked", command, peer, "", needs)


PCA = "--method eigenfaces --components 100"
JOBS = [
    *(job for method in PEERS_OF_METHODS for job in recognition("crops", method)),
    *(job for scene in ("crowd", "few") for m in ("eigenfilters", "eigenfaces") for job in recognition(scene, m)),
    *upkeep("eigenfilters"),
    *upkeep("eigenfaces"),
    on_eigenfaces("pictures", "pictures eigenfaces.fsp -o out.png", NUMPY, "train"),
    on_eigenfaces("reconstruct", "reconstruct eigenfaces.fsp one.png -o out.png", NUMPY, "train"),
    on_eigenfaces("project", "project eigenfaces.fsp gallery -o out.npy", NUMPY, "train"),
    on_eigenfaces("export", "export eigenfaces.fsp -o exported.yml", EIGEN, "train"),
    on_eigenfaces("import_model", "import exported.yml -o out.fsp", EIGEN, "train", "export"),
    on_eigenfaces("evaluate", f"evaluate gallery --closed-set {PCA}", NUMPY),
    on_eigenfaces("label", f"label known gallery --model labelled-eigenfaces.fsp {PCA}", SKLEARN),
    on_eigenfaces("group", f"group gallery {PCA}", SKLEARN),
    on_eigenfaces("withdraw", "withdraw edited.fsp", NUMPY, "label"),
    Job("evaluate", "crops", "evaluate gallery --closed-set", LBPH, "eigenfilters"),
    Job("label", "crops", "label known gallery --model labelled-eigenfilters.fsp", LBPH, "eigenfilters"),
    Job("detect_train", "crops", "detect train known -o out.fsd", NO_PEER),
    Job("train_vectors", "vectors", "train gallery.npy --labels gallery-labels.npy -o nearest.fsp", FAISS),
    Job("identify_vectors", "vectors", "identify nearest.fsp queries.npy", FAISS, "", ("train_vectors",)),
    Job("detect", "photos", "detect gallery", CASCADE),
    Job("align", "photos", "align gallery -o out", CASCADE),
    Job("train", "photos", "train gallery -o eigenfilters.fsp", CASCADE, "eigenfilters"),
    Job("identify", "photos", "identify eigenfilters.fsp queries", CASCADE, "eigenfilters", ("train",)),
    on_marked("appearance_train", "appearance train gallery -o faces.fsa", MENPOFIT),
    on_marked("appearance_fit", "appearance fit faces.fsa queries", MENPOFIT, "appearance_train"),
    on_marked("average", "average gallery -o out.png", WARPS),
    on_marked("morph", "morph one.jpg two.jpg -o out", WARPS),
    on_marked("shift", "shift one.jpg --from gallery --to queries -o out.png", WARPS),
    on_marked("caricature", "caricature faces.fsa one.jpg -o out.png", MENPOFIT, "appearance_train"),
    on_marked("sample", "sample faces.fsa -o out", MENPOFIT, "appearance_train"),
    on_marked("fill", "fill faces.fsa one.jpg --mask mask.png -o out.png", MENPOFIT, "appearance_train"),
    Job("shape", "lights", "shape gallery/0 --lights names -o surface", SHAPES),
    Job("shape_train", "lights", "shape train gallery --lights names -o faces.fsm", SHAPES),
    Job("shape_fit", "lights", "shape fit faces.fsm one.png -o out", NO_PEER, "", ("shape_train",)),
    Job("render", "lights", "render surface --azimuth 40 --yaw 20 -o out.png", NO_PEER, "", ("shape",)),
]
