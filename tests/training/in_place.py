"""The Train page's runs without a process of their own, which takes seconds to start."""

from functools import cache

from sentemb_core.devices import CPU
from sentemb_core.training.material import bundled, prepare
from sentemb_core.training.supervisor import Training
from sentemb_core.training.wire import Packet
from sentemb_core.training.worker import Worker


@cache
def material(name="feelings-en", shape="labelled"):
    return prepare(bundled(name), shape)


def trained(choice, data=None, devices=(CPU,), stop_at=None):
    training = Training(choice.run((data or material()).dataset))
    Worker(training.run, Packet("run"), training.take, lambda: training.step == stop_at).work(devices)
    return training
