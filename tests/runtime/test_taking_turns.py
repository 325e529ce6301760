"""How a shared server orders its visitors' work: the queue's turns, the cost of work, and the runs of pages."""

import threading
import time
from contextlib import nullcontext

import pytest

from sentemb_core.runtime import costs, page_runs
from sentemb_core.runtime.costs import WorkCosts
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.runtime.page_runs import RunOrder


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_one_owners_many_jobs_do_not_push_the_others_back():
    queue, order = JobQueue(1), []
    with queue.turn():
        names = ["a1", "a2", "a3", "b1", "c1", "b2"]
        jobs = [queue.submit(lambda _, name=name: order.append(name), owner=name[0]) for name in names]
    assert all(job.wait(30) for job in jobs)
    assert order == ["a1", "b1", "c1", "a2", "b2", "a3"]


def test_a_turn_waits_for_the_slot_and_can_be_given_up():
    queue, gate, places = JobQueue(1), threading.Event(), []
    blocking = queue.submit(lambda _: gate.wait())

    def give_up(place):
        places.append(place)
        raise TimeoutError

    with pytest.raises(TimeoutError), queue.turn("ann", give_up):
        pytest.fail("it began out of turn")
    after = queue.submit(lambda _: "done")
    assert (places, after.position) == ([1], 1)
    gate.set()
    assert (blocking.wait(30), after.wait(30), after.result) == (True, True, "done")


def test_a_small_job_waits_for_its_turn_and_a_large_one_has_it_already():
    queue, gate = JobQueue(1), threading.Event()

    def work(_):
        with queue.turn(), queue.turn():
            return gate.wait()

    large, small, dropped = queue.submit(work), queue.submit(work, large=False), queue.submit(work, large=False)
    until(lambda: small.progress.stage and dropped.progress.stage)
    assert "in the queue" in str(small.progress.stage)
    dropped.cancel()
    assert (dropped.wait(30), dropped.state) == (True, "cancelled")
    gate.set()
    assert [(job.wait(30), job.result) for job in (large, small)] == [(True, True)] * 2


def test_work_is_queued_by_what_it_has_really_cost(monkeypatch):
    clock, turns = [0.0], []
    monkeypatch.setattr(costs.time, "thread_time", lambda: clock[0])
    paid = WorkCosts(lambda: nullcontext(turns.append(1)))

    def was_queued(kind, size, seconds, is_light=False):
        turns.clear()
        with paid.paying(kind, size, is_light):
            clock[0] += seconds
        return bool(turns)

    assert [was_queued("cheap", 100_000, 0.01), was_queued("cheap", 100_000, 0.01)] == [True, False]
    assert [was_queued("dear", 100, 0.1), was_queued("dear", 1000, 1), was_queued("dear", 100, 0.1)] == [0, 1, 0]
    assert [was_queued("loads first", 100, 5, True), was_queued("loads first", 100, 0, True)] == [False, False]
    assert not WorkCosts().is_slow("dear", 10**9)


def test_page_runs_go_in_turn_with_the_asked_for_ones_first(monkeypatch):
    monkeypatch.setattr(page_runs, "_LONGEST_TURN", 60)
    line, order, threads = RunOrder(), [], []

    def run(name):
        line.wait(is_urgent=name.startswith("edit"))
        order.append(name)
        line.leave(threading.current_thread())

    line.wait(is_urgent=True)
    for name in ("timer", "edit 1", "edit 2"):
        threads.append(threading.Thread(target=run, args=[name]))
        threads[-1].start()
        until(lambda: len(line._waiting) == len(threads))
        assert line.is_crowded == (name != "timer")
    line.leave(threads[0])  # which has no turn to end
    assert order == []
    line.leave(threading.current_thread())
    until(lambda: len(order) == 3)
    assert order == ["edit 1", "edit 2", "timer"]


def test_a_run_that_never_ends_holds_nobody_up():
    line = RunOrder()
    threads = [threading.Thread(target=line.wait, args=[True], daemon=True) for _ in range(3)]
    for thread in threads:
        thread.start()
    until(lambda: not any(thread.is_alive() for thread in threads))
    assert line._waiting == {}
