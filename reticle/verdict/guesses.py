"""Every guess from a name or a word that the judge makes.

A guess may only choose between `no` and `unknown`, with one exception: a refused write is `yes` if the page shows
what is plainly an error. So the list of words of failure is short and strict, while the other lists may be loose.
"""

import re
from typing import List, Pattern
from urllib.parse import urlsplit

from reticle.model.event import Outgoing
from reticle.model.network.request import Request
from reticle.model.screen.appearance import Appearance


def _words(stems: str, marks: str = "") -> Pattern[str]:
    """Return a pattern for these stems and marks.

    A stem matches at the start of a word, and one that ends in `$` the whole word. `marks` match anywhere.
    """
    whole = [stem.replace("_", r"\s").replace("$", r"\b") for stem in stems.split()]
    return re.compile("|".join([rf"\b(?:{'|'.join(whole)})", *marks.split()]), re.IGNORECASE)


# What can only mean that something failed. "Rejected" and "expired" may be an app's own states.
_FAILURE = _words(
    r"""error$ errors$ fail(?:ed|ure)$ invalid$ incorrect$ wrong$ forbidden$ unauthori[sz]ed unable$ unsuccessful
    unprocessable (?:access|permission)_denied bad_(?:request|gateway) try_again oops$ whoops$ could_not couldn.t
    cannot$ can.t$ not_(?:allowed|found|permitted|valid|authori[sz]ed) too_(?:short|long|many|large|big|small|weak)$
    fehler fehlgeschlagen ungültig schiefgel konnte_nicht erreur échec échou impossible$ invalide fall[óo]$ inválid
    no_se_pudo erro$ falh errore$ impossibile fout$ mislukt ongeldig błąd nie_udało nieprawidł chyba$ hiba$ virhe
    misslyck feil$ fejl$ hata$ başarısız geçersiz gagal kesalahan lỗi thất_bại σφάλμα αποτυχ ошибка не_удалось
    неверн недопуст помилка""",
    "失败 失敗 错误 錯誤 无法 無法 无效 無效 エラー できません 실패 오류 خطأ فشل שגיאה נכשל त्रुटि विफल ผิดพลาด ล้มเหลว",
)
_NO_ERRORS = re.compile(r"\b(?:no|0|zero|without)\s+(?:errors?|failures?|problems?|failed)\b", re.IGNORECASE)
# Just before a word of success, these say that there was none.
_NEGATION = _words(
    r"""not$ no$ nothing$ never$ \w+n['’]t$ nicht$ kein pas$ não$ non$ niet$ nie$ inte$ ikke$ ei$ nem$ tidak$ không$
    не$ δεν$""",
    "未 没有 沒有 لم לא",
)
# Beside a word of success, these make it doubtful: "Already registered", "Deleted by another user".
_OBJECTION = _words(
    r"""already$ required$ must$ taken$ exists$ missing$ please$ needs?_to$ has_to$ someone_else another$ elsewhere$
    fully$ reject refus declin denied expired conflict exceed sorry$ problem unavailable unsaved offline locally$
    timed_out bereits$ erforderlich muss$ leider$ déjà$ obligatoire doit$ ya$ obligatori debe$ já$ già$ verplicht
    już$ değil zaten уже$ вже$""",
    "不 已存在 必填 ません 既に 없 않 이미 ❌ ⚠ ✗ ✘",
)
# Success of a kind that leaves something stored, and any other.
_STORED = _words(
    r"""saved$ created$ updated$ added$ submitted$ deleted$ removed$ published$ uploaded$ posted$ placed$ paid$ booked$
    changed$ archived$ subscribed$ stored$ registered$ renamed$ imported$ approved$ scheduled$ recorded$
    gespeichert erstellt hinzugefügt gelöscht aktualisiert enregistré sauvegardé créé ajouté supprimé guardad cread
    añadid agregad eliminad actualizad salv[oa]s?$ criad adicionad salvat creat[oaie]$ aggiunt opgeslagen toegevoegd
    zapisan dodan uložen sparat sparad lagret gemt$ tallennettu mentve kaydedildi tersimpan disimpan đã_lưu
    αποθηκεύτηκε сохранен сохранён создан добавлен удален удалён збережен""",
    "已保存 已儲存 已添加 已创建 已删除 已更新 保存しました 作成しました 追加しました 削除しました 更新しました "
    "保存されました 저장되었 저장됨 الحفظ נשמר सहेज",
)
_OTHER_SUCCESS = _words(
    r"""success sent$ confirmed$ complete$ completed$ done$ applied$ shared$ synced$ invited$ copied$ moved$ received$
    thank welcome$ all_set congratulations signed_in logged_in erfolg gesendet fertig$ danke$ succès réussi envoyé
    terminé merci$ éxito enviad listo$ gracias$ sucesso obrigad inviat grazie$ verzonden gelukt bedankt wysłan sukces
    başarı berhasil thành_công επιτυχ успе успі отправлен готово спасибо""",
    "成功 已发送 完成 完了 送信しました 성공 완료 بنجاح בהצלחה सफल สำเร็จ ✓ ✔ ✅ 🎉",
)
_SUCCESS = re.compile(f"{_STORED.pattern}|{_OTHER_SUCCESS.pattern}", re.IGNORECASE)
_PROGRESS = _words(
    r"""saving$ loading$ sending$ uploading$ submitting$ processing$ updating$ deleting$ creating$ adding$ working$
    thinking$ typing$ generating$ syncing$ pending$ please_wait one_moment wird$ lädt$ chargement en_cours
    cargando guardando enviando carregando salvando caricamento laden$ загрузка сохранение""",
    r"(?:…|\.\.\.)\s*$ 中\s*$ 正在 중\s*$",
)
_CLAUSE_END = re.compile(r"[.,:;!?。，：；！\n]|\bbut\b")
_NEGATED_WITHIN = 4  # Words.

_LOGGED_ERROR = _words("err$ error$ fail(?:ed|ure)?$ exception$ fatal$ panic crit(?:ical)?$ unhandled$ uncaught$ eror$")

_CONFLICT = _words("unique duplicate", "UniqueViolation DuplicateKey")

# Words in classes, ids and the like.
_ERROR_MARKS = _words("errors?$ errorlist$ errornote$ err$ danger$ invalid$ destructive$ fail(?:ed|ure)?$ critical$")
_SUCCESS_MARKS = _words("success(?:ful)?$ positive$ saved$")
_MESSAGE_MARKS = _words("toast snack flash notifications?$ notice$ alert$ banner$ messages$ messagelist$ sonner$")
_PROGRESS_MARKS = _words("spinner$ loader$ loading$ progress$ skeleton$")

# Words in the address of a write, or in the name of a call.
_LOGGING = re.compile(
    r"analytics|telemetry|metrics?|track(?:ing)?|beacons?|rum|vitals|sentry|otel|heartbeat|impressions?|pageviews?"
    r"|logs?|logging|logger|monitoring|instrumentation|csp|posthog|mixpanel|amplitude|plausible|matomo|umami|events?"
    r"|collect|capture|ingest|stats?|statistics|audits?|errors?|traces?|ping|hits?|views?|viewed|seen|visits?|presence"
    r"|typing|activity|usage|perf|diagnostics|refresh|csrf|validate|validation|suggest|autocomplete|preview|prefetch"
    r"|search|lookup"
)
_ACCESS = re.compile(
    r"(?:log|sign)(?:ged|ed)? ?(?:in|on|up|out|off)\b|regist|passw|(?<!\bp)reset|forgot|abmeld|d[ée]connexion|salir"
    r"|(?:accept|redeem) ?invit|invit.{,80} (?:accept|redeem)|(?:delete|close) ?(?:my )?account"
    r"|account (?:delete|close)"
)
_SIGN_IN_PAGE = re.compile(
    r"(?:^|/)(?:\w+[-_])?(?:(?:log|sign)[-_]?(?:in|on)|sso|authorize|authenticate|auth(?=/?$)|sessions?/new|anmelden"
    r"|anmeldung|connexion|iniciar[-_]sesion|entrar|accedi|inloggen)(?:[/.?]|$)",
    re.IGNORECASE,
)
_RETURN_ADDRESS = re.compile(
    r"[?&](?:next|return_?(?:to|url)?|redirect_?(?:to|url|uri)?|callbackUrl|continue)=", re.IGNORECASE
)
_JOB = re.compile(
    r"(?:job|task|queue|run|build|export|import|render|operation|execution|prediction|generation|completion)s?"
    r"|progress|process|execute|predict|generate|convert|transcode|deploy|gradio"
    r"|queued|pending|started|starting|running|processing"
)
_SUBSCRIPTION = re.compile(r"watch(?:es|ers?)?|subscribe|subscriptions?|follow|listen")


def says_failure(text: str) -> bool:
    """Return whether it has a word that can only mean failure, or a negation such as "not sent"."""
    text = _NO_ERRORS.sub("", text)
    return bool(_FAILURE.search(text)) or any(map(_negates_success, _CLAUSE_END.split(text)))


def says_success(text: str) -> bool:
    """Return whether a clause has a word of success, with no negation before it and no objection beside it."""
    clauses = _CLAUSE_END.split(_NO_ERRORS.sub("", text))
    return any(
        _SUCCESS.search(clause) and not _negates_success(clause) and not _OBJECTION.search(clause) for clause in clauses
    )


def says_stored(text: str) -> bool:
    return says_success(text) and bool(_STORED.search(text))


def says_conflict(error: str) -> bool:
    """Return whether a database's error says that the row was there already."""
    return bool(_CONFLICT.search(error))


def may_say_failure(text: str) -> bool:
    return says_failure(text) or bool(_OBJECTION.search(text))


def may_be_logged_error(line: str) -> bool:
    """Return whether a server's line that names no level may tell of an error. A word in a path is only a name."""
    return bool(_LOGGED_ERROR.search(_NO_ERRORS.sub("", re.sub(r"\S*/\S*", "", line))))


def says_progress(text: str) -> bool:
    return bool(_PROGRESS.search(text))


def _negates_success(clause: str) -> bool:
    for success in _SUCCESS.finditer(clause):
        before = clause[: success.start()].split()[-_NEGATED_WITHIN:]
        if _NEGATION.search(" ".join(before)):
            return True
    return False


def is_marked_as_error(shown: Appearance) -> bool:
    """Return whether its classes mark it as an error. A button's "danger" is only about what it will do."""
    return shown.place != "control" and bool(_ERROR_MARKS.search(shown.marks))


def is_marked_as_success(shown: Appearance) -> bool:
    return shown.place != "control" and (shown.colour == "green" or bool(_SUCCESS_MARKS.search(shown.marks)))


def place_of(shown: Appearance) -> str:
    """Return what it is part of: alert, message, progress, control, item or nothing."""
    if shown.place == "progress" or _PROGRESS_MARKS.search(shown.marks):
        return "progress"
    if shown.place == "alert":
        return "alert"
    is_message = _MESSAGE_MARKS.search(f"{shown.marks} {shown.outer_marks}")
    return "message" if is_message else shown.place


def looks_like_logging(write: Outgoing) -> bool:
    """Return whether a POST seems to log, or only to ask. Of a batch, each call that failed must."""
    if not isinstance(write, Request) or write.method not in ("POST", "GET"):
        return False
    calls = write.payload.calls
    failed = [calls[place] for place in write.answer.failed_calls if place < len(calls)]
    names = [call.name for call in failed or calls] or [urlsplit(write.url).path]
    return all(any(map(_LOGGING.fullmatch, words_in(name))) for name in names)


def looks_like_access(write: Outgoing) -> bool:
    """Return whether it seems to sign up, in or out, or the like, which rightly leads to a sign-in page."""
    if not isinstance(write, Request):
        return False
    url = urlsplit(write.url)
    names = [url.path, url.query if url.query[:1] == "/" else "", *(call.name for call in write.payload.calls)]
    return bool(_ACCESS.search(" ".join(words_in(" ".join(names)))))


def is_sign_in_page(url: str, asks_for_password: bool = False) -> bool:
    parts = urlsplit(url)
    is_named_so = _SIGN_IN_PAGE.search(parts.path) or _SIGN_IN_PAGE.search(parts.fragment)
    return bool(is_named_so or (asks_for_password and _RETURN_ADDRESS.search(url)))


def says_forgery(refused: Request) -> bool:
    """Return whether it seems to have been refused for its CSRF token, as Django, Rails, Laravel and Flask say that."""
    said = r"(?:csrf|xsrf|authenticity)[ _]?(?:token|verification|cookie)?(?: is)? ?(?:failed|missing|mismatch|not set)"
    body = refused.received.text if refused.received else ""
    return refused.status == 419 or bool(re.search(rf"{said}|invalid ?(?:csrf|authenticity)", body, re.IGNORECASE))


def speaks_of_a_job(names: str) -> bool:
    return any(map(_JOB.fullmatch, words_in(names)))


def looks_like_subscribing(path: str) -> bool:
    return any(map(_SUBSCRIPTION.fullmatch, words_in(path)[-1:]))


def words_in(name: str) -> List[str]:
    """Split a path, or a name in any case, such as "/api/addItem"."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
