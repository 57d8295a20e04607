"""The command that starts the workbench and the HTTP API."""

import socket
from pathlib import Path
from typing import Annotated

from typer import Option

import iobie_py
from iobie_py.cli import options
from iobie_py.errors import SettingsError, needing_extra


def serve(
    model: options.ModelFile = None,
    ontology: Annotated[
        list[Path] | None,
        Option(help="The file to edit, which may be new. If repeated, the last is edited."),
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Also answer to this host name.")
    ] = None,
) -> None:
    """Edit an ontology beside a text in the browser, and extract over HTTP."""
    with needing_extra("serve", "`iobie serve`"):
        import uvicorn

        from iobie_py.server.app import create_app
    from iobie_py.cli.console import say

    fixed, edited = (ontology[:-1], ontology[-1]) if ontology else ([], None)
    app = create_app(iobie_py.load(model, ontologies=fixed), edited, [host, *(allow_host or [])])
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise SettingsError(
            f"cannot listen on {host}:{port}: {error.strerror}", "choose another --port"
        ) from None
    name = f"[{host}]" if ":" in host else host
    say(f"The workbench is at http://{name}:{listener.getsockname()[1]}/")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
