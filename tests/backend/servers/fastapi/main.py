import os

import anyio
from fastapi import FastAPI

app = FastAPI(debug="DEBUG" in os.environ)


@app.middleware("http")
async def pass_on(request, call_next):
    return await call_next(request)


@app.post("/share")
def share():
    return {}["email"]  # share


async def notify():
    raise LookupError("no such inbox")  # group


@app.post("/group")
async def group():
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(notify)
