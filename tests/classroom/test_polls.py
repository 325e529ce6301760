"""Votes on a lesson's prediction."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import sentemb_core as se
from sentemb_core.classroom.room import Classroom


def test_a_browser_has_one_vote_which_it_can_change_until_the_answer_is_revealed(room):
    room.polls.open("counting", "en", 3)
    poll = room.polls.current()
    for owner, choice in [("ann", 1), ("bo", 3), ("ann", 3), ("ann", 3)]:
        room.polls.vote(poll.id, owner, choice)
    room.polls.open("counting", "en", 3)  # a double click
    room.forget("bo")
    for choice in (0, 4):
        with pytest.raises(se.SentembError):
            room.polls.vote(poll.id, "cy", choice)
    room.polls.reveal(poll.id)
    with pytest.raises(se.SentembError, match="already ended"):
        room.polls.vote(poll.id, "ann", 1)
    assert (room.polls.tally(poll), room.polls.current().state) == ([0, 0, 2], "revealed")


def test_a_new_poll_starts_empty_and_each_step_is_news(room):
    news = [room.news()["poll"]]
    for step in (lambda: room.polls.open("counting", "en", 2), lambda: room.polls.vote(1, "ann", 2)):
        step()
        news.append(room.news()["poll"])
    room.polls.open("lsa", "zh", 3)
    assert (news, room.news()["poll"]) == (["", "1 open", "1 open"], "2 open")
    assert room.polls.tally(room.polls.current()) == [0, 0, 0]
    assert [room.polls.tally(poll) for poll in room.polls.earlier(9)] == [[0, 1]]


def test_no_vote_is_lost_between_threads_and_two_servers(room, tmp_path):
    rooms = room, Classroom(tmp_path)
    room.polls.open("counting", "en", 3)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: rooms[n % 2].polls.vote(1, f"student {n}", 1 + n % 3), range(300)))
    assert room.polls.tally(room.polls.current()) == [100, 100, 100]
