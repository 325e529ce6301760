"""The address at which students join a shared server, and its QR code."""

import io
import ipaddress
import re
import socket
from urllib.parse import urlsplit

import psutil
import segno

from sentemb_core.runtime.access import EVERY_INTERFACE, is_loopback

# The usual names of the networks of containers, virtual machines and VPNs, which a phone in the room cannot reach.
_VIRTUAL = re.compile(r"docker|br-|veth|virbr|vmnet|vbox|virtualbox|vmware|bridge|tun|utun|tap|wg|tailscale", re.I)


def join_addresses(host: str, port: int, base_path: str, public_url: str = "", seen_at: str = "") -> list[str]:
    """The addresses that another device can open, the likeliest first. There are none if it cannot reach the server.

    `host` is where the server listens. `seen_at` is the app's address in some browser, which is right behind a proxy.
    """
    known = public_url or ("" if is_loopback(urlsplit(seen_at).hostname or "localhost") else seen_at)
    if known:
        return [known.rstrip("/") + "/"]
    hosts = _network_addresses() if host in ("", *EVERY_INTERFACE) else [] if is_loopback(host) else [host]
    return [local_address(each, port, base_path) for each in hosts]


def local_address(host: str, port: int, base_path: str) -> str:
    path = f"{base_path.strip('/')}/".lstrip("/")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{path}"


def qr_picture(address: str) -> str:
    """An SVG picture as a data address. It is black on white in every theme, as some cameras need."""
    return segno.make_qr(address).svg_data_uri(light="white", omitsize=True)


def qr_text(address: str) -> str:
    """The code in block characters, for a terminal."""
    segno.make_qr(address).terminal(text := io.StringIO(), compact=True, border=2)
    return text.getvalue()


def _network_addresses() -> list[str]:
    """This computer's IPv4 addresses on its connected networks. They are read from the system, and nothing is sent."""
    is_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (bool(_VIRTUAL.match(name.lower())), ipaddress.ip_address(each.address))
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in is_up and each.family == socket.AF_INET
    ]
    usable = [
        (is_virtual, address) for is_virtual, address in found if not (address.is_loopback or address.is_link_local)
    ]
    return [str(address) for _, address in sorted(usable, key=lambda pair: pair[0])]
