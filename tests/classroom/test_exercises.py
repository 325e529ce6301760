"""The bundled exercises, a teacher's own, and checking a goal."""

from dataclasses import replace

import numpy as np
import pytest

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.classroom.exercises import bundled_exercises, checked_exercise
from sentemb_core.classroom.goals import best_pair
from sentemb_core.workspace.parts.classwork import Condition, Exercise
from sentemb_core.workspace.results import ResultCache

BUNDLED = bundled_exercises("en") | bundled_exercises("zh")
SOLUTIONS = {
    "other-words.en": ["The doctor bought a new car.", "This physician purchased an automobile."],
    "other-words.zh": ["医生买了一辆新汽车。", "大夫购买轿车。"],
    "same-words.en": ["It is what it is and it is a piano.", "It is what it is and it is a volcano."],
    "same-words.zh": ["这是我的，也是你的，是他的钢琴。", "这是我的，也是你的，是他的火山。"],
    "word-order.en": ["The dog chased the boy.", "The boy chased the dog."],
    "word-order.zh": ["小狗追男孩。", "男孩追小狗。"],
    "opposites.en": ["The children like vegetables.", "The children do not like vegetables."],
    "opposites.zh": ["孩子们喜欢蔬菜。", "孩子们不喜欢蔬菜。"],
}
DRAFT = Exercise("", " A  title ", "Why?", "one\n\ntwo\n")
HIGH = (Condition("tfidf", "above", 0.8),)


def check(goal, sentences, cache=ResultCache("cpu")):  # noqa: B008
    matrices = {each.method: cache.results_for(BY_ID[each.method], sentences).matrix for each in goal}
    return best_pair(goal, sentences, matrices)


def test_five_are_bundled_in_both_languages_and_need_no_download():
    assert (len(BUNDLED), len({exercise.title for exercise in BUNDLED.values()})) == (10, 10)
    assert {key for key, exercise in BUNDLED.items() if exercise.goal} == set(SOLUTIONS)
    for exercise in BUNDLED.values():
        assert checked_exercise(exercise) == exercise
        assert not any(BY_ID[method].needs_download for method in exercise.methods)


@pytest.mark.parametrize("key", SOLUTIONS)
def test_a_bundled_goal_takes_some_work_and_can_be_reached(key):
    exercise = BUNDLED[key]
    assert not check(exercise.goal, exercise.text.split("\n")).reaches_goal
    assert check(exercise.goal, SOLUTIONS[key]).reaches_goal


def test_a_repeated_or_unread_sentence_reaches_no_goal():
    assert check(HIGH, ["A red fox.", "a red fox", "A RED FOX!"]) is None
    assert check((Condition("sif", "below", 0.4),), ["A red fox.", "!!!", "ДДД"]) is None
    best = check(HIGH, ["blue sky", "a red fox", "fox a red"])
    assert (best.first, best.second, best.reaches_goal) == (1, 2, True)


@pytest.mark.parametrize(("score", "is_met"), [(0.8, False), (0.804, False), (0.806, True)])
def test_a_score_is_judged_as_it_is_shown(score, is_met):
    assert best_pair(HIGH, ["a", "b"], {"tfidf": np.array([[1, score], [score, 1]], np.float32)}).met == (is_met,)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"title": " "}, "“Title” is empty"),
        ({"question": ""}, "“Question” is empty"),
        ({"text": "one\n \n"}, "at least two"),
        ({"methods": ()}, "from 1 to 7"),
        ({"methods": ("hf:/a/folder",)}, "of the catalogue"),
        ({"goal": (Condition("max", "above", 0.5),)}, "one of the exercise’s methods"),
        ({"goal": (Condition("sif", "above", 1.0),)}, "No pair can"),
        ({"goal": (*HIGH, Condition("tfidf", "below", 0.5))}, "No pair can"),
    ],
)
def test_an_incomplete_exercise_is_refused(room, change, said):
    with pytest.raises(se.SentembError, match=said):
        room.exercises.save(replace(DRAFT, **change))
    assert room.exercises.all() == {}


def test_each_change_of_an_exercise_is_news(room):
    news = {room.news()["exercises"]}
    saved = room.exercises.save(DRAFT)
    news.add(room.news()["exercises"])
    room.exercises.save(replace(saved, question="How?"))
    news.add(room.news()["exercises"])
    assert room.exercises.all() == {saved.id: Exercise(saved.id, "A title", "How?", "one\ntwo")}
    room.exercises.remove(saved.id)
    assert (room.exercises.find(saved.id), len(news | {room.news()["exercises"]})) == (None, 4)
