"""Whether a message reads as an error, a success or progress, in the languages that apps most often speak.

Words are the weakest evidence, so the lists lean one way: what may be an error is read as one, which gives no `no`.
"""

import re
from typing import Pattern


def _words(stems: str, marks: str = "") -> Pattern[str]:
    """A stem matches at the start of a word, and one that ends in `$` the whole word. `marks` match anywhere."""
    whole = [stem.replace("_", r"\s").replace("$", r"\b") for stem in stems.split()]
    return re.compile("|".join([rf"\b(?:{'|'.join(whole)})", *marks.split()]), re.IGNORECASE)


_ERROR = _words(
    r"""fail invalid denied forbidden unauthori[sz] unable unsuccessful unsaved unavailable unprocessable incorrect
    wrong$ reject refus declin expired conflict exceed oops whoops sorry$ problem trouble$ timed_out try_again retry
    could_not couldn.t cannot can.t not_(?:allowed|found|permitted|saved|sent|valid|deliver) bad_(?:request|gateway)
    too_(?:short|long|many|large|big|small|low|high|weak) maintenance offline locally$ traceback
    fehl ungültig verweigert schiefgel leider$ erreur échec échou impossible refusé invalide fall[óoia] inválid
    denegad rechazad erro falh negad impossibile fout mislukt ongeldig błąd błęd niepowodz nieprawidł chyb hiba
    virhe misslyck feil fejl hata başarısız geçersiz gagal kesalahan lỗi thất_bại σφάλμα αποτυχ ошиб сбой неверн
    недопуст отказ помилк""",
    "error exception 失败 失敗 错误 錯誤 无法 無法 无效 無效 拒绝 エラー できません 실패 오류 "
    "خطأ فشل שגיאה נכשל त्रुटि विफल ผิดพลาด ล้มเหลว ❌ ⚠ ✗ ✘",
)
# In a message these say that something is amiss. In a row of data they are ordinary words.
_OBJECTION = _words(
    r"""not$ no$ nothing$ never$ \w+n['’]t$ already$ required$ must$ taken$ exists$ missing$ limit$ quota$ locked$
    please_(?:enter|choose|select|provide|fill|fix|correct|complete|check_the|sign|log) at_least$ at_most$ session_has
    needs?_to$ has_to$ someone_else another_(?:user|person|tab|window|session) elsewhere$ fully_booked
    nicht$ kein bereits$ erforderlich muss$ pas$ aucun déjà$ obligatoire doit$ ya$ obligatori debe$ não$ já$
    obrigatóri non$ già$ niet$ geen$ verplicht nie$ już$ wymagan inte$ ikke$ ei$ nem$ değil zaten tidak$ không$
    не$ нет$ уже$ вже$ обязательн δεν$""",
    "不 未 没有 沒有 已存在 必填 必須 ません 既に 없 않 이미 لا لم לא नहीं ไม่",
)
_NO_ERRORS = re.compile(r"\b(?:no|0|zero|without)\s+(?:errors?|failures?|problems?|failed)\b", re.IGNORECASE)
_SUCCESS = _words(
    r"""success saved$ created$ updated$ added$ sent$ submitted$ deleted$ removed$ published$ uploaded$ posted$
    placed$ paid$ booked$ confirmed$ complete$ completed$ done$ applied$ changed$ archived$ shared$ subscribed$
    stored$ synced$ registered$ invited$ copied$ renamed$ moved$ imported$ approved$ scheduled$ received$ recorded$
    thank welcome$ all_set congratulations signed_in logged_in
    erfolg gespeichert erstellt hinzugefügt gesendet gelöscht aktualisiert fertig$ danke$ succès réussi enregistré
    sauvegardé créé ajouté envoyé supprimé terminé merci$ éxito guardad cread añadid agregad enviad eliminad
    actualizad listo$ gracias$ sucesso salv[oa]s?$ criad adicionad obrigad salvat creat[oaie]$ aggiunt inviat grazie$
    opgeslagen toegevoegd verzonden gelukt bedankt zapisan dodan wysłan sukces uložen sparat sparad lagret gemt$
    tallennettu mentve kaydedildi başarı berhasil tersimpan disimpan đã_lưu thành_công αποθηκεύτηκε επιτυχ успе успі
    сохранен сохранён создан добавлен отправлен удален удалён готово спасибо збережен""",
    "成功 已保存 已儲存 已添加 已创建 已发送 已删除 已更新 完成 完了 "
    "保存しました 作成しました 追加しました 送信しました 削除しました 更新しました "
    "保存されました 저장되었 저장됨 성공 완료 بنجاح الحفظ נשמר בהצלחה सफल सहेज สำเร็จ ✓ ✔ ✅ 🎉",
)
_PROGRESS = _words(
    r"""saving$ loading$ sending$ uploading$ submitting$ processing$ updating$ deleting$ creating$ adding$ working$
    thinking$ typing$ generating$ syncing$ pending$ please_wait one_moment wird$ lädt$ chargement en_cours
    cargando guardando enviando carregando salvando caricamento laden$ загрузка сохранение""",
    r"(?:…|\.\.\.)\s*$ 中\s*$ 正在 중\s*$",
)


def reads_as_error(text: str, is_message: bool = True) -> bool:
    text = _NO_ERRORS.sub("", text)
    return bool(_ERROR.search(text) or (is_message and _OBJECTION.search(text)))


def reads_as_success(text: str) -> bool:
    return bool(_SUCCESS.search(text))


def reads_as_progress(text: str) -> bool:
    return bool(_PROGRESS.search(text))
