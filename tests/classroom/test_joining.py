"""The address that students are shown."""

import socket
from types import SimpleNamespace

import psutil
import pytest

from sentemb_core.classroom.joining import join_addresses, qr_text

NETWORKS = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.3.4", "eth1": "10.0.0.9", "wlan0": "10.1.1.5"}


@pytest.mark.parametrize(
    ("host", "more", "expected"),
    [
        ("0.0.0.0", {}, ["http://10.1.1.5:8501/app/", "http://172.17.0.1:8501/app/"]),
        ("fd00::1", {"seen_at": "http://localhost:8501/app/"}, ["http://[fd00::1]:8501/app/"]),
        ("127.0.0.1", {"seen_at": "http://127.0.0.1:8501/app/"}, []),
        ("127.0.0.1", {"seen_at": "https://class.test/app/"}, ["https://class.test/app/"]),
        ("0.0.0.0", {"seen_at": "http://inner.test/", "public_url": "https://class.test"}, ["https://class.test/"]),
    ],
)
def test_it_is_one_that_another_device_can_open(monkeypatch, host, more, expected):
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in NETWORKS.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "eth1") for n in NETWORKS})
    assert join_addresses(host, 8501, "app", **more) == expected


def test_the_code_fits_a_terminal():
    lines = qr_text("https://some-university.test/teaching/sentence-embedding-explorer/").splitlines()
    assert 10 < len(lines) < 24
    assert max(map(len, lines)) < 80
