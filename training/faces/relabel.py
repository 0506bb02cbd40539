"""Makes model-labelled faces: a first detector proposes boxes, and the teacher judges them."""

import pickle

import numpy as np

from training import descent, dino, pictures, places
from training.faces import animals, detect, labels, teacher
from training.faces.crops import CUT_OUT_SETS
from training.faces.labels import CLASS, FACE, LANDMARKS, LOOK_ALIKE, UNSURE, WIDTH, Labelled
from training.network import Network
from training.pictures import Floats

NO_FACES = np.zeros((0, 11), np.float32)
SURE, SURELY_NOT = 2.0, -2.0  # Logits of the teacher.
SMALLEST = 9  # In pixels. Narrower heads are too faint to judge.


def _detected(network: Network, item: Labelled, min_logit: float) -> Floats:
    picture = pictures.read(item.path)
    return detect.detect(network, picture, min_logit, enlarge=max(1, min(1.6, 512 / max(picture.shape))))


def _unlabelled(item: Labelled, found: Floats) -> Floats:
    new: Floats = found[labels.overlaps(found, item.faces).max(1, initial=0) < 0.15]
    return new


def _not_faces(items: list[Labelled], proposals: list[Floats]) -> list[tuple[Labelled, Floats]]:
    backs, judge, examples = labels.heads_posed("back"), animals.AnimalJudge(), []
    for item, boxes in zip(items, proposals, strict=True):
        if item.set == "crowd":
            # People left some faces without a box, and those are the surest proposals.
            doubtful = boxes[(boxes[:, WIDTH] > 20) & (boxes[:, CLASS] < 0.5)]
            boxes = np.concatenate([doubtful[:8], item.faces[backs.get(item.path.name, [])][:2]])
        elif item.set not in ("no_faces", "fddb", "cmu_mit"):
            boxes = judge.on_animals(item, boxes[:12])
        examples += [(item, box) for box in boxes[:12]]
    return examples


def _classes(logits: Floats) -> Floats:
    return np.select([logits > SURE, logits < SURELY_NOT], [FACE, LOOK_ALIKE], UNSURE).astype(np.float32)


def _completed(known: Floats, predicted: Floats, is_crowd: bool) -> Floats:
    """Labelled faces stay faces, and gain landmarks and a head's box. The teacher may settle ignored ones."""
    faces, agrees = known.copy(), (labels.overlaps(known, predicted).diagonal() > 0.45) & (predicted[:, CLASS] > 0)
    if not is_crowd:
        faces[agrees, :4] = predicted[agrees, :4]
    lacking = agrees & np.isnan(faces[:, LANDMARKS]).any(1)
    faces[lacking, LANDMARKS] = predicted[lacking, LANDMARKS]
    faces[agrees & (predicted[:, CLASS] > SURE), CLASS] = FACE
    return faces


def _add_classified(item: Labelled, boxes: Floats, classifier: teacher.Teacher, model: dino.Dino) -> None:
    classified = (boxes[:, WIDTH] >= SMALLEST) & (np.arange(len(boxes)) < 16)
    predicted = teacher.predict(classifier, model, item, boxes[classified])
    classes = _classes(predicted[:, CLASS]) if item.set != "no_faces" else np.full(len(predicted), LOOK_ALIKE)
    # A box that the teacher moves onto the face of a better box is a duplicate.
    everything = np.concatenate([item.faces, predicted])
    may_be_faces = np.concatenate([item.faces[:, CLASS], classes]) != LOOK_ALIKE
    overlaps = np.tril(labels.overlaps(everything, everything), -1) * may_be_faces
    repeats = overlaps[len(item.faces) :].max(1, initial=0) > 0.35
    predicted = np.where((classes == FACE)[:, None], predicted, boxes[classified])
    predicted[:, CLASS], boxes[:, CLASS] = classes, LOOK_ALIKE if item.set == "no_faces" else UNSURE
    item.faces = np.concatenate([item.faces, predicted[~repeats], boxes[~classified]])


def _first_round(network: Network) -> list[Labelled]:
    labelled = labels.read_all()
    items = [item for item in labelled if item.set not in CUT_OUT_SETS]
    # The crowd photographs of the gaze datasets are the labelled ones again.
    taken = {item.path.name for item in items if item.set == "crowd"}
    for path in pictures.photographs():
        item = Labelled(path, NO_FACES)
        if item.set != "crowd" or path.name not in taken:
            items.append(item)
    proposals = [_unlabelled(item, _detected(network, item, -2.2)) for item in items]
    model, classifier = dino.Dino(), teacher.Teacher()
    teacher.train(classifier, model, teacher.training_set_of(labelled, _not_faces(items, proposals)))
    for item, boxes in zip(items, proposals, strict=True):
        large = item.faces[:, WIDTH] >= 16
        if large.any():
            predicted = teacher.predict(classifier, model, item, item.faces[large])
            item.faces[large] = _completed(item.faces[large], predicted, item.set == "crowd")
        _add_classified(item, boxes, classifier, model)
    return items


def _second_round(network: Network) -> list[Labelled]:
    """The unsure boxes and look-alikes of the first detector give way to those of this one."""
    by_people = {item.path: len(item.faces) for item in labels.read_all()}
    items = [item for item in relabel(network) if item.set not in CUT_OUT_SETS]
    model, classifier = dino.Dino(), teacher.Teacher()
    descent.restore("faces/teacher", classifier)
    for item in items:
        found = _detected(network, item, -1)
        by_teacher = np.arange(len(item.faces)) >= by_people.get(item.path, 0)
        kept = (item.faces[:, CLASS] == FACE) | ~by_teacher
        # A face that the detector was taught and still does not see may well be the teacher's mistake.
        item.faces[by_teacher & (labels.overlaps(item.faces, found).max(1, initial=0) < 0.3), CLASS] = UNSURE
        item.faces = item.faces[kept]
        _add_classified(item, _unlabelled(item, found[found[:, CLASS] > -0.5]), classifier, model)
    return items


def relabel(network: Network, second_round: bool = False) -> list[Labelled]:
    cache = places.work("faces/labels-2.pickle" if second_round else "faces/labels.pickle")
    if not cache.exists():
        cache.write_bytes(pickle.dumps(_second_round(network) if second_round else _first_round(network)))
    scenes: list[Labelled] = pickle.loads(cache.read_bytes())
    return scenes + [item for name in CUT_OUT_SETS for item in labels.read_set(name)]
