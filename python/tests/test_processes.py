"""Threads, signals and other processes."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

import facespace

# A new interpreter that is ready for a fit of several seconds.
SLOW = """
import os, signal, sys, threading, time, numpy as np, facespace
images = np.random.default_rng(0).integers(0, 255, (4000, 64, 64), np.uint8)
labels = np.arange(4000) % 50
model = facespace.Recognizer("eigenfaces", closed_set=True).fit(images[:200], labels[:200])
"""


@pytest.fixture
def model(faces):
    return facespace.Recognizer("eigenfaces", closed_set=True).fit(faces.train, faces.labels)


def test_threads_get_the_serial_answers(faces, model):  # Case 52.
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(model.identify, list(faces.test) * 8)) == [model.identify(one) for one in faces.test] * 8


@pytest.mark.filterwarnings("ignore:.* look like one person")
def test_no_concurrent_edit_is_lost_and_readers_stay_right(faces, model):  # Case 52.
    with ThreadPoolExecutor(8) as pool:
        edits = [pool.submit(model.add, faces.test[i], 100 + i) for i in range(8)]
        assert set(pool.map(model.predict, [faces.test[-1]] * 200)) == {11}
    assert [edit.exception() for edit in edits] == [None] * 8
    assert model.predict(faces.test[:8]).tolist() == list(range(100, 108))


def test_a_spawned_worker_gets_a_working_model(faces, model):  # Case 51.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(model.add, (faces.test[0], 100)).predict(faces.test[0]) == 100


def test_ctrl_c_from_another_thread_stops_a_fit(run_python):  # Cases 52 and 53.
    # The other thread runs only if the fit lets go of the GIL.
    run_python(
        SLOW
        + """
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
finished = []
try:
    finished.extend(map(model.fit, [images], [labels]))
except KeyboardInterrupt:
    assert not finished and model.info().images == 200
else:
    sys.exit("not stopped")
"""
    )


def test_a_listener_hears_of_progress_and_can_stop_the_work(run_python):
    run_python(
        SLOW
        + """
def listen(stage, done, total):
    raise TimeoutError(stage)
try:
    with facespace.progress(listen):
        model.fit(images, labels)
except TimeoutError as error:
    assert str(error) and model.info().images == 200
else:
    sys.exit("not heard")
"""
    )


def test_a_forked_child_trains_and_predicts(run_python):  # Case 53.
    run_python(
        SLOW
        + """
for _ in range(5):
    expected = model.predict(images[:200])
    if os.fork() == 0:
        signal.alarm(60)
        found = model.set_params(size=(32, 32)).fit(images[:200], labels[:200]).predict(images[:200])
        sys.exit(int((found != expected).any()))
    assert os.wait()[1] == 0
"""
    )


@pytest.mark.parametrize("call", ["model.predict(images[0])", "facespace.Recognizer().fit(images, labels)"])
def test_a_daemon_thread_in_a_call_does_not_spoil_the_exit(run_python, call):
    # The last exit handler sleeps, as a busy machine might, after the static objects would have been destroyed.
    run_python(
        """
import ctypes
libc = ctypes.CDLL(None)
libc["__cxa_atexit"](libc.usleep, ctypes.c_void_p(300_000), None)
"""
        + SLOW
        + f"""
def work_for_ever():
    while True:
        {call}
for _ in range(3):
    threading.Thread(target=work_for_ever, daemon=True).start()
time.sleep(0.05)
"""
    )


def test_one_thread_means_one_and_nothing_is_printed_or_imported(run_python):  # Case 53.
    printed = run_python("""
import os, sys, numpy as np, facespace
facespace.set_thread_count(1)
before = len(os.listdir("/proc/self/task"))
images = np.random.default_rng(0).integers(0, 255, (200, 64, 64), np.uint8)
model = facespace.Recognizer("fisherfaces", size="48x48", closed_set=True)
model.fit(images, np.arange(200) % 9).identify(images)
assert (facespace.thread_count(), len(os.listdir("/proc/self/task"))) == (1, before)
assert not {"sklearn", "cv2", "PIL"} & set(sys.modules)
""")
    assert printed == ""
