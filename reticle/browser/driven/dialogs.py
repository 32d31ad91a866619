"""Answers an alert, a confirm, a prompt or a question before leaving, as the action under way has said to."""

from typing import Optional

from reticle.base.schema import Json
from reticle.browser.channel import DialogAnswer, Listener
from reticle.browser.driven.connection import Connection
from reticle.model.event import Dialog


def answer(connection: Connection, dialog: Json, wanted: Optional[DialogAnswer], listener: Optional[Listener]) -> None:
    accept, text, stay = wanted or DialogAnswer(accept=False)
    is_leaving = dialog["type"] == "beforeunload"
    accept = not stay if is_leaving else accept
    reply = {"context": dialog["context"], "accept": accept}
    if accept and dialog["type"] == "prompt":
        reply["userText"] = dialog.get("defaultValue", "") if text is None else text
    connection.later("browsingContext.handleUserPrompt", reply)
    if listener:
        listener.on_event(Dialog(dialog=dialog["type"], text=dialog["message"][:300], accepted=accept))
    if listener and is_leaving and stay:
        listener.on_load("refused", dialog["context"], "")
