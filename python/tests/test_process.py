"""The package as a part of a process, and beside the command."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

import sarm

DIGITS = load_digits()
COMMAND = Path(sys.executable).with_name("sarm")
EXAMPLES = [
    example
    for page in ("README.md", "docs/python.md", "docs/export.md")
    for example in re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text(), re.DOTALL)
]


def python(code, **environment):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_of_the_manual_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example, {})


def test_model_files_pass_to_the_command_and_back(tmp_path):
    np.savez(tmp_path / "digits.npz", x=DIGITS.images[:300], y=DIGITS.target[:300])
    subprocess.run([COMMAND, "train", "digits.npz", "-o", "model.sarm"], cwd=tmp_path, check=True)
    loaded = sarm.SarmClassifier.load(tmp_path / "model.sarm")
    fitted = sarm.SarmClassifier().fit(DIGITS.images[:300], DIGITS.target[:300].astype(float))
    np.testing.assert_array_equal(loaded.predict_proba(DIGITS.images), fitted.predict_proba(DIGITS.images))
    assert loaded.score(DIGITS.images, DIGITS.target) > 0.85
    fitted.save(tmp_path / "python.sarm")
    report = subprocess.check_output([COMMAND, "evaluate", "python.sarm", "digits.npz", "--json"], cwd=tmp_path)
    assert b'"accuracy":1.0' in report
    with pytest.raises(ValueError, match=r"digits\.npz"):
        sarm.SarmClassifier.load(tmp_path / "digits.npz")
    with pytest.raises(FileNotFoundError):
        sarm.SarmClassifier.load(tmp_path / "none.sarm")


def test_a_long_fit_shows_progress_and_ctrl_c_stops_it():
    code = """
import signal, numpy as np, sarm
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits none.
rows = np.random.default_rng(0).normal(size=(2000, 16))
try:
    sarm.DictionaryLearning(32, rounds=100_000_000, method="online", verbose=True).fit(rows)
except KeyboardInterrupt:
    print("stopped", sarm.SparseCoder(rows[:9]).transform(rows).shape)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        shown = b""
        while b"dictionary" not in shown and process.poll() is None:
            shown += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[0].strip() == b"stopped (2000, 9)"


def test_starting_says_nothing():
    run = python("import sarm; print(sarm.denoise([[1.0] * 9] * 9, 1).shape)")
    assert (run.stdout, run.stderr) == ("(9, 9)\n", "")


def test_a_host_may_turn_off_its_faulthandler():
    code = """
import faulthandler, numpy as np, sarm
faulthandler.enable()
sarm.denoise(np.eye(9), 1)
faulthandler.disable()
sarm.denoise(np.random.default_rng(0).random((200, 200)))
"""
    assert python(code).returncode == 0


def test_an_old_java_is_named(tmp_path):
    (tmp_path / "release").write_text('JAVA_VERSION="17.0.2"')
    assert (
        "needs Java 25 or later, but Java 17" in python("import sarm; sarm.denoise([[1]])", JAVA_HOME=tmp_path).stderr
    )


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_fails_and_does_not_hang():
    sarm.denoise(np.ones((9, 9)), 1)
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(RuntimeError, match="forked"):
        pool.apply_async(sarm.denoise, [np.ones((9, 9))]).get(120)


def test_pictures_are_restored_in_their_own_type():
    clean = np.kron(DIGITS.images[0], np.ones((8, 8))) * 10 + 40
    noisy = np.rint(clean + np.random.default_rng(0).normal(0, 10, clean.shape)).astype(np.uint8)
    denoised = sarm.denoise(noisy, 10)
    assert denoised.dtype == np.uint8
    assert np.std(denoised - clean) < 5
    mask = np.random.default_rng(1).random(clean.shape) < 0.2
    filled = sarm.inpaint(np.where(mask, np.nan, clean), mask)
    np.testing.assert_array_equal(filled[~mask], clean[~mask])
    assert np.std(filled - clean) < 5
    with pytest.raises(ValueError, match="real numbers"):
        sarm.denoise([["a"]])


def test_numpy_keeps_its_threads():
    code = """
import numpy as np, sarm, threadpoolctl
def threads():
    return {each["filepath"]: each["num_threads"] for each in threadpoolctl.threadpool_info()}
model = sarm.SarmClassifier()
before = threads()
model.fit(np.random.default_rng(0).random((30, 8, 8)), np.arange(30) % 2)
assert before.items() <= threads().items(), threads()
"""
    assert python(code).stderr == ""
