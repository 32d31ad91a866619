"""Turns a claim's leaves into questions for the probe, and the frames' answers into one reading each."""

from typing import List, Optional, Tuple
from urllib.parse import urlsplit

from reticle.page.frames import Answer, Survey
from reticle.page.page import Page
from reticle.schema import Json
from reticle.verdict.claims import Claim
from reticle.verdict.values import path_steps
from reticle.verdict.weigh import is_presence

_ASKED = ("contains", "scope", "visible", "target", "state", "value", "area", "key", "store", "name")


def question_for(page: Page, leaf: Claim) -> Json:
    question = page.for_probe({key: leaf.keys[key] for key in _ASKED if key in leaf.keys})
    return {
        **question,
        "kind": leaf.kind,
        "fleeting": is_presence(leaf),
        "counted": "count" in leaf.keys,
        "steps": path_steps(leaf.keys.get("path", "")),
    }


def merge(page: Page, leaf: Claim, index: int, survey: Survey) -> Json:
    unseen_too = leaf.keys.get("visible") is False or leaf.keys.get("state") == "present"
    parts = [
        (answer, answer.result["readings"][index]) for answer in (survey.answers if unseen_too else survey.visible)
    ]
    if leaf.kind in ("text", "element", "animation"):
        return _added_up(page, leaf, parts)
    if leaf.kind == "route":
        return {"url": page.url}
    if leaf.kind == "storage":
        return _stored(page, leaf.keys, parts[0][1])
    if leaf.kind == "state":
        reading = next((reading for _, reading in parts if "stores" not in reading), parts[0][1])
        return {
            **reading,
            "shown": page.redactor.value(reading.get("value"), ["", *path_steps(leaf.keys.get("path", ""))][-1]),
        }
    return dict(parts[0][1])


def _added_up(page: Page, leaf: Claim, parts: List[Tuple[Answer, Json]]) -> Json:
    parts = [(answer, reading) for answer, reading in parts if not reading.get("scopeMissing")]
    if not parts:
        return {"scopeMissing": True}
    grade = max(reading.get("grade", 0) for _, reading in parts)
    best = [reading for _, reading in parts if reading.get("grade", 0) == grade]
    merged: Json = {"names": []}
    for answer, reading in reversed(parts):
        for key, value in reading.items():
            is_elements = leaf.kind == "element" and key in ("examples", "near")
            merged.update(
                {key: [page.named(answer, each) for each in value] if is_elements else value} if value else {}
            )
    counted = best[:1] if "nth" in leaf.keys.get("target", ()) else best
    return {
        **merged,
        "grade": grade,
        **{key: sum(reading.get(key, 0) for reading in counted) for key in ("count", "completed")},
    }


def _stored(page: Page, keys: Json, reading: Json) -> Json:
    if keys.get("area") == "cookie":
        jar = cookies_here(page)
        if jar is None:
            reading = {**reading, "partial": True}
        else:
            values = {each["name"]: each["value"] for each in jar}
            reading = {"value": values[keys["key"]]} if keys["key"] in values else {"keys": list(values)[:20]}
    return {**reading, "value": page.redactor.text(reading["value"])} if "value" in reading else reading


def cookies_here(page: Page) -> Optional[List[Json]]:
    """The cookies of the page's host, HttpOnly ones too, if the channel can read them."""
    jar, host = page.channel.cookies(), urlsplit(page.url.replace("[REDACTED]@", "")).hostname or ""
    return None if jar is None else [each for each in jar if f".{host}".endswith(f".{each['domain'].lstrip('.')}")]
