"""What a GPU needs beyond the CPU's code. Most of it can be simulated without one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import sentemb_core as se
from sentemb_core.runtime.devices import choose_device, computing_on
from tests.support.tiny_models import write_bert


def test_only_the_main_thread_chooses_mps(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(threading, "main_thread", lambda here=threading.current_thread(): here)  # noqa: B008
    with ThreadPoolExecutor() as pool:
        assert (choose_device().type, pool.submit(choose_device).result().type) == ("mps", "cpu")
        assert pool.submit(choose_device, "mps").result().type == "mps"


def test_threads_use_mps_one_at_a_time():
    def work():
        with computing_on(torch.device("mps")):
            has_entered.set()

    has_entered = threading.Event()
    with computing_on(torch.device("mps")):
        threading.Thread(target=work).start()
        assert not has_entered.wait(0.2)
    assert has_entered.wait(10)


def test_tf32_is_off_until_the_last_computation_on_cuda_has_ended():
    first, second = computing_on(torch.device("cuda")), computing_on(torch.device("cuda"))
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    assert (torch.backends.cudnn.rnn.fp32_precision, torch.backends.cudnn.conv.fp32_precision) == ("ieee", "ieee")
    second.__exit__(None, None, None)
    assert torch.backends.cudnn.allow_tf32


@pytest.mark.parametrize("device", ["cpu", pytest.param("auto", marks=pytest.mark.gpu)])
def test_an_id_outside_the_table_is_refused_before_it_is_looked_up(tmp_path, monkeypatch, device):
    method = se.load(f"hf:{write_bert(tmp_path)}", device)
    with monkeypatch.context() as patched:
        patched.setattr(method.source.tokeniser, "units", lambda *_: [[2, 10_000, 3]])
        with pytest.raises(se.SentembError, match="do not fit together"):
            method.encode(["tea"])
    assert method.encode(["tea"]).any()
