"""What the server does as it starts, while it runs and as it stops."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pages.state import classroom, services
from sentemb_core.cli.serve import send_no_statistics
from sentemb_core.runtime.home import remove_abandoned_homes

_CLEARING_SECONDS = 20
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Start UMAP and import torch while the browser is still opening, and stop background work with the server."""
    services.settle_access()
    send_no_statistics()
    remove_abandoned_homes()
    running = services.umap(), services.downloads()
    threading.Thread(target=_import_torch, daemon=True).start()
    classroom.announce()
    clearing = asyncio.create_task(_keep_clearing_away())
    try:
        yield
    finally:
        clearing.cancel()
        for service in running:
            service.close()
        services.close_store()


def _import_torch() -> None:
    """Import torch, and exempt its many objects from garbage collection, because each pass stops every page."""
    __import__("torch")
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


async def _keep_clearing_away() -> None:
    while True:
        await asyncio.to_thread(lambda: services.visitors().clear_away())
        await asyncio.sleep(_CLEARING_SECONDS)
