"""Starting the app."""

import ipaddress
import os

from sentemb_core.errors import first_line, refuse
from sentemb_core.paths import APP_FOLDER

_EVERY_INTERFACE = ("0.0.0.0", "::")


def send_no_statistics() -> None:
    """Unless told otherwise, the hub's client describes this machine to the hub with each download."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def streamlit_arguments(host: str, port: int | None, browser: bool) -> list[str]:
    """Flags outrank any Streamlit settings in the user's home or current folder."""
    # On loopback, only our own names are served, which stops DNS rebinding. Elsewhere the names are not known.
    hosts = ["127.0.0.1", "localhost", f"[{host}]" if ":" in host else host] if is_loopback(host) else ["*"]
    options = [f"server.address={host}", "browser.gatherUsageStats=false", *(f"server.allowedHosts={h}" for h in hosts)]
    options += [f"server.port={port}"] if port else []
    options += [] if browser else ["server.headless=true"]
    # Without a name to print, Streamlit would ask a public service for this machine's address.
    options += ["browser.serverAddress=localhost"] if host in _EVERY_INTERFACE else []
    return ["run", str(APP_FOLDER / "app.py"), *(f"--{option}" for option in options)]


def serve(host: str, port: int | None, browser: bool) -> None:
    from streamlit.web.cli import main

    if not host.strip():  # Streamlit would take it for every interface
        raise refuse("no_host")
    try:
        main(streamlit_arguments(host, port, browser), prog_name="sentemb")
    except OSError as error:
        raise refuse("listen", host=host, reason=error.strerror or first_line(error)) from error
