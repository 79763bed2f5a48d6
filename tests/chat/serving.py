"""Runs `nivaradi serve` beside stand-ins that live on this event loop."""

import asyncio
from contextlib import asynccontextmanager, suppress

from tests.support import NIVARADI, environment


@asynccontextmanager
async def serving(folder, **settings):
    """Its database and its log go in the folder. Give it a stand-in's `settings`."""
    assert all(
        f"{key.removesuffix('token')}api_url" in settings for key in settings if "token" in key
    )
    variables = environment(**{"web__port": 0, "chat__database": folder / "chat.db"} | settings)
    with (folder / "log").open("w") as log:
        child = await asyncio.create_subprocess_exec(*NIVARADI, "serve", env=variables, stderr=log)
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            child.terminate()
        await child.wait()
