"""The stages for PySpark, in a local session."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import sarm

pytest.importorskip("pyspark")

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.functions import array_to_vector
from pyspark.sql import SparkSession

from sarm.spark import DictionaryLearning, SarmClassifier, SarmModel, SdsnClassifier, SparseCoding, jars


@pytest.fixture(scope="module")
def spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.jars": jars(), "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def frame(spark):
    rows = spark.range(200).selectExpr("array(id % 2, 1 - id % 2, sin(id) / 9) AS values", "id % 2 AS label")
    return rows.withColumn("features", array_to_vector("values"))


def test_a_pipeline_fits_saves_and_loads(frame, tmp_path):
    stages = [
        DictionaryLearning(atoms=3, lambda_=0.01, passes=1),
        SarmClassifier(recipe="linear", changes=["head.passes=2"], featuresCol="codes", probabilityCol="chance"),
    ]
    Pipeline(stages=stages).save(str(tmp_path / "plan"))
    Pipeline.load(str(tmp_path / "plan")).fit(frame).save(str(tmp_path / "fitted"))
    fitted = PipelineModel.load(str(tmp_path / "fitted"))
    rows = fitted.transform(frame).select(frame["label"], "prediction", "codes", "chance").collect()
    assert [row.prediction for row in rows] == [row.label for row in rows] == [0, 1] * 100

    coding, model = fitted.stages
    assert coding.getOrDefault("lambda") == 0.01
    assert model.classes == ["0", "1"]
    model.toFile(tmp_path / "model.sarm")
    chances = sarm.SarmClassifier.load(tmp_path / "model.sarm").predict_proba([row.codes.toArray() for row in rows])
    np.testing.assert_allclose([row.chance.toArray() for row in rows], chances, atol=1e-4)
    again = SarmModel.fromFile(tmp_path / "model.sarm").setParams(featuresCol="codes")
    assert again.transform(coding.transform(frame)).filter("prediction = label").count() == 200


def test_a_dictionary_passes_through_files(frame, tmp_path):
    np.save(tmp_path / "given.npy", np.eye(3))
    coding = SparseCoding.fromFile(tmp_path / "given.npy")
    codes = coding.transform(frame, {coding.getParam("sparsity"): 1}).take(2)
    assert [row.codes.toArray().tolist() for row in codes] == [[0, 1, 0], [1, 0, 0]]
    coding.toFile(tmp_path / "written.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "written.npy"), np.eye(3))


def test_parameters_are_checked_and_kept(spark, tmp_path):
    SdsnClassifier(shape=(4, 5), seed=2**40).save(str(tmp_path / "stage"))
    loaded = SdsnClassifier.load(str(tmp_path / "stage"))
    assert [loaded.getOrDefault(name) for name in ("recipe", "shape", "seed")] == ["sdsn-sigmoid", [4, 5], 2**40]
    with pytest.raises(TypeError, match="no parameter 'atom'"):
        DictionaryLearning(atom=3)
    with pytest.raises(TypeError, match="atoms"):
        DictionaryLearning(atoms="many")


def test_the_example_of_the_manual_runs(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/scaling.md").read_text(), re.S)
    exec(example, {})
    assert sarm.SarmClassifier.load("model.sarm").predict([[0, 1], [1, 0]]).tolist() == ["even", "odd"]
