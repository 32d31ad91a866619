"""Mail that is handed to an SMTP server, or to one of Django's backends that only shows or keeps it."""

from typing import Any, List, Optional

from .. import context, link, units, values
from ..hooks import Observation, observe

_LONGEST_TEXT = 20_000
_MOST_PARSED_BYTES = 2**20  # A mail's text comes before its attachments.
_MOST_RECIPIENTS = 100


def patch_smtplib(module: Any) -> None:
    observe(module.SMTP, "sendmail", _on_sendmail)
    for name in ("connect", "starttls", "login"):
        observe(module.SMTP, name, _on_preparing)


def patch_django_backend(module: Any) -> None:
    observe(module.EmailBackend, "send_messages", _on_send_messages)


def _report(to: List[Any], subject: str, text: str, error: Optional[str]) -> None:
    record = {
        "t": "mail",
        "at": link.now(),
        "to": [values.text_of(str(address), values.LONGEST_TEXT // 4) for address in to[:_MOST_RECIPIENTS]],
        "subject": subject[: values.LONGEST_TEXT],
        "text": text[:_LONGEST_TEXT],
        "frames": context.own_frames(),
    }
    units.report(context.current_unit(), record if error is None else {**record, "error": error})


def _on_preparing(*_args: Any, **_kwargs: Any) -> Observation:
    _, error = yield None
    # An app may try STARTTLS or a login, and go on without if the server has none.
    if isinstance(error, Exception) and type(error).__name__ != "SMTPNotSupportedError":
        _report([], "", "", values.describe(error))


def _on_sendmail(_smtp: Any, from_addr: Any, to_addrs: Any, msg: Any, *_args: Any, **_kwargs: Any) -> Observation:
    refused, error = yield None
    if not link.find_listeners():
        return
    import email
    import email.policy

    start = msg[:_MOST_PARSED_BYTES]
    message = email.message_from_bytes(start.encode() if isinstance(start, str) else start, policy=email.policy.default)
    texts = [part.get_content() for part in message.walk() if _is_text(part)]
    failure = None
    if error:
        failure = values.describe(error)
    elif refused:
        failure = f"refused: {', '.join(refused)}"
    to = [to_addrs] if isinstance(to_addrs, str) else list(to_addrs)
    _report(to, str(message.get("Subject", "")), "\n".join(texts), failure and failure[: values.LONGEST_TEXT])


def _is_text(part: Any) -> bool:
    return bool(part.get_content_maintype() == "text" and not part.is_attachment())


def _on_send_messages(_backend: Any, *args: Any, **kwargs: Any) -> Observation:
    messages = args[0] if args else next(iter(kwargs.values()))
    _, error = yield None
    if not isinstance(messages, (list, tuple)):
        return
    for message in messages:
        texts = [message.body, *(alternative[0] for alternative in getattr(message, "alternatives", ()))]
        text = "\n".join(str(text)[:_LONGEST_TEXT] for text in texts)
        _report(message.recipients(), str(message.subject), text, None if error is None else values.describe(error))
