import pytest
from pydantic import ValidationError

from linkwise.models.registry import MODELS
from linkwise.models.settings import AdjEncSettings, GeldSettings, TrainingSettings


def test_the_default_trains_geld_and_adjenc_x():
    chosen = TrainingSettings.model_validate({}).chosen()
    assert chosen == {"geld": GeldSettings(), "adjenc-x": AdjEncSettings()}


def test_settings_survive_json():
    models = {name: {} for name in MODELS} | {"adjenc": {"k_sparse": 1}, "geld": {"eta": 1}}
    settings = TrainingSettings.model_validate({"models": models, "language": "german", "seed": 7})
    again = TrainingSettings.model_validate(settings.model_dump(mode="json", by_alias=True))
    assert again == settings and again.chosen().keys() == MODELS.keys()
    assert again.chosen()["adjenc"].kept_topics == 1


@pytest.mark.parametrize(("given", "kept"), [(False, 64), (0, 64), (True, 32), (10, 10)])
def test_k_sparse_is_a_switch_or_a_count(given, kept):
    assert AdjEncSettings(topics=64, k_sparse=given).kept_topics == kept


@pytest.mark.parametrize(
    ("models", "allowed"),
    [
        ({}, "at least one of geld, adjenc, adjenc-x"),
        ({"lda": {}}, "choose from geld, adjenc, adjenc-x"),
        ({"geld": {"topics": 3}}, "choose from form, prominence, dimensions, eta"),
        ({"geld": {"dimensions": 0}}, "whole number from 1 to 512"),
        ({"geld": {"dimensions": True}}, "whole number from 1 to 512"),
        ({"geld": {"eta": 1.5}}, '"auto" or a number from 0 to 1'),
        ({"geld": {"delta": 0}}, "above 0 and at most 1"),
        ({"geld": {"gamma": float("nan")}}, "number from 0 to 1"),
        ({"geld": {"word_vectors": "bert"}}, "'skip-gram', 'cbow' or 'pretrained'"),
        ({"geld": {"form": "own"}}, "'adapted' or 'paper'"),
        ({"adjenc": {"details": -1}}, '"auto" or a whole number from 0 to 512'),
        ({"adjenc": {"epochs": 10**9}}, '"auto" or a whole number from 1 to 1000'),
        ({"adjenc": {"learning_rate": float("inf")}}, "above 0 and at most 1"),
        ({"adjenc-x": {"topics": 8, "k_sparse": 9}}, "from 0 to topics (8)"),
    ],
)
def test_a_bad_value_gets_one_error_with_all_that_is_allowed(models, allowed):
    with pytest.raises(ValidationError) as refusal:
        TrainingSettings.model_validate({"models": models})
    [error] = refusal.value.errors()
    assert allowed in error["msg"]
