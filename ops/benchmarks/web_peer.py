"""What someone would write in the web server's place: the library behind FastAPI."""

import os

import msgspec
from fastapi import FastAPI, Response
from pydantic import BaseModel

from nivaradi.bot import Pipeline
from nivaradi.bot.config import load_settings

app = FastAPI()
# uvicorn has a process on each core already.
pipeline = Pipeline(load_settings().with_overrides("engine", workers=1))
pipeline.start_workers()


class Body(BaseModel):
    text: str = ""
    texts: list[str] | None = None


# On the event loop and with our own encoder, which is FastAPI at its fastest.
@app.post("/v1/process")
async def process(body: Body) -> Response:
    results = pipeline.process_many(body.texts or [body.text])
    return Response(msgspec.json.encode(results), media_type="application/json")


@app.get("/pid")
async def pid() -> int:
    return os.getpid()
