"""`sentemb` without a subcommand starts the app, by running Streamlit's own command in this process."""

import argparse
import os
import re
import runpy
import shlex
import sys
from dataclasses import replace

from sentemb_core.classroom.teachers import chosen_secret
from sentemb_core.cli.console import number
from sentemb_core.errors import first_line, user_error
from sentemb_core.files.endpoints import Endpoint, key_from_environment
from sentemb_core.paths import APP_FOLDER
from sentemb_core.runtime.access import EVERY_INTERFACE, Access, is_loopback, shared_access
from sentemb_core.runtime.disk_cache import disk_budget
from sentemb_core.runtime.method_ids import FUNCTION_PREFIX

FLAGS_VARIABLE = "SENTEMB_FLAGS"  # holds this command's flags for a hosting service that runs Streamlit itself
_PERMISSIONS = {
    "paths": "read this computer's files and folders by name",
    "hub_models": "name any model on the hub",
    "hub_data": "name any data set on the hub",
    "board": "vote, hand work in to the teacher, and post it for the others",
}
_LIMITS = {
    "quota_mb": (number(int, 1, 10**9), "MB", "the work that is kept for one browser"),
    "store_mb": (number(int, 1, 10**9), "MB", "the work that is kept for all browsers together"),
    "keep_days": (number(float, 0.01, 400), "DAYS", "how long a browser's work is kept after its last visit"),
}


def send_no_statistics() -> None:
    """Stop the hub's client from describing this machine to the hub with each download, as it does by default."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=number(int, 1, 65535), help="default: 8501, or the next free one")
    parser.add_argument("--host", help="default: 127.0.0.1, this computer only; with --shared, 0.0.0.0")
    about_path = "serve the app under this path, such as /explorer, for a proxy that passes the path on"
    parser.add_argument("--base-path", type=_base_path, default="", metavar="PATH", help=about_path)
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="do not open a browser")
    about_store = "keep work in this folder; default: your data folder, or with --shared a temporary one"
    parser.add_argument("--store", metavar="DIR", help=about_store)
    about_endpoint = "offer this served model in the picker, with the key in SENTEMB_API_KEY; may be repeated"
    parser.add_argument("--endpoint", action="append", default=[], metavar="MODEL@BASE_URL", help=about_endpoint)
    about_function = "offer this Python function, from a list of texts to their vectors, in the picker; may be repeated"
    parser.add_argument("--function", action="append", default=[], metavar="MODULE:NAME", help=about_function)
    sharing = parser.add_argument_group("serving a room")
    sharing.add_argument("--shared", action="store_true", help="keep visitors apart; any host but loopback implies it")
    about_url = "the address that visitors use, such as a proxy's, for the QR code and the teacher's link"
    sharing.add_argument("--public-url", type=_public_url, default="", metavar="URL", help=about_url)
    for name, about in _PERMISSIONS.items():
        sharing.add_argument(f"--allow-{name.replace('_', '-')}", action="store_true", help=f"visitors may {about}")
    about_jobs = "training runs and large jobs at a time; 0 for no queue"
    sharing.add_argument("--jobs", type=number(int, 0, 1000), metavar="N", help=about_jobs)
    for name, (kind, unit, about) in _LIMITS.items():
        flag, default = f"--{name.replace('_', '-')}", getattr(Access, name)
        sharing.add_argument(flag, type=kind, default=default, metavar=unit, help=f"{about}; default: {default}")


def _base_path(typed: str) -> str:
    """The path without its outer slashes. It also goes into the cookie, so it must be plain."""
    if not re.fullmatch(r"(\w[\w.-]*(/|$))*", path := typed.strip("/"), re.ASCII):
        raise argparse.ArgumentTypeError("use only English letters, digits, - _ . and /, as in /explorer")
    return path


def _public_url(typed: str) -> str:
    if typed and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]{0,500}", typed):
        raise argparse.ArgumentTypeError("give a whole address, as in https://example.org/explorer")
    return typed


def access_from_flags(host: str, is_public: bool) -> Access:
    """The permissions under a plain `streamlit run`, which takes this command's flags from the environment."""
    add_arguments(parser := argparse.ArgumentParser(prog=FLAGS_VARIABLE))
    arguments = parser.parse_args(shlex.split(os.environ.get(FLAGS_VARIABLE, "")) + ["--shared"] * is_public)
    return replace(_chosen_access(arguments, host), may_become_shared=True)


def _chosen_access(arguments: argparse.Namespace, host: str) -> Access:
    chosen_secret()  # a wrong setting is refused here, and not on every page
    disk_budget()
    return replace(_permissions(arguments, host), offered=_offered_methods(arguments), public_url=arguments.public_url)


def _permissions(arguments: argparse.Namespace, host: str) -> Access:
    store = os.path.abspath(os.path.expanduser(arguments.store)) if arguments.store else ""
    if arguments.shared or arguments.public_url or not is_loopback(host):
        allowed = {name: getattr(arguments, f"allow_{name}") for name in _PERMISSIONS}
        limits = {name: getattr(arguments, name) for name in _LIMITS}
        return replace(shared_access(jobs=arguments.jobs, **allowed), store=store, **limits)
    jobs = Access.jobs if arguments.jobs is None else arguments.jobs
    return Access(board=arguments.allow_board, jobs=jobs, store=store)


def _offered_methods(arguments: argparse.Namespace) -> list[str]:
    """The ids of the served models and functions that the flags name. A faulty one is refused before the start."""
    functions = [FUNCTION_PREFIX + name.removeprefix(FUNCTION_PREFIX) for name in arguments.function]
    for name in functions:
        from sentemb_core.cli.loading import load_named  # it imports torch, which the start does not otherwise wait for

        load_named(name, "cpu")
    key_from_environment()
    return [*(Endpoint.of_id(name).id for name in arguments.endpoint), *functions]


def streamlit_arguments(host: str, port: int | None, browser: bool, base_path: str) -> list[str]:
    """Return the arguments of the `streamlit` command. As flags, they override the user's own Streamlit settings."""
    options = [f"server.address={host}", "browser.gatherUsageStats=false"]
    if port:
        options.append(f"server.port={port}")
    if base_path:
        options.append(f"server.baseUrlPath={base_path}")
    if not browser:
        options.append("server.headless=true")
    if host in EVERY_INTERFACE:  # without a name to print, Streamlit would ask a public service for our address
        options.append("browser.serverAddress=localhost")
    return ["run", str(APP_FOLDER / "app.py"), *(f"--{option}" for option in options)]


def run(arguments: argparse.Namespace) -> None:
    host = ("0.0.0.0" if arguments.shared else "127.0.0.1") if arguments.host is None else arguments.host
    if not host.strip():  # Streamlit would take it for every interface
        raise user_error("no_host")
    _chosen_access(arguments, host).save_to_environment()
    options = streamlit_arguments(host, arguments.port, arguments.browser, arguments.base_path)
    sys.argv = ["streamlit", *options]
    try:
        runpy.run_module("streamlit", run_name="__main__")  # what `python -m streamlit` does
    except OSError as error:
        raise user_error("listen", host=host, reason=error.strerror or first_line(error)) from error
