"""Whether masking takes time in proportion to the text: 256 KB and ten times that, also of text made to be slow."""

import json
import time

from benchmarks._measure import report
from reticle.redact import Redactor

SIZE = 256 * 1024
# Each is repeated to fill the text, with `#` standing for its number.
TEXTS = {
    "rows of JSON": json.dumps({"id": "#", "name": "Ada Lovelace", "author": "é", "note": "Paid in full"}),
    "a server's log": '127.0.0.1 - - [01/Jan/2026 10:00:00] "GET /api/items?page=#&q=a%20b HTTP/1.1" 200 -\n',
    "signed URLs": '"/i.png?signature=a#b#c#d#e#f#00",',
    "keys with no value": "token ",
    "keys in a row": "token:",
    "one long key": "pass",
    "open brackets": '"token":[{',
    "open sections": '"auth":{',
    "open quotes": "token: '",
    "open tags": "<token#><secret>",
    "escapes": "%2525255C",
    "backslashes": "\\",
    "the start of a token": "eyJ",
    "the start of a password": "Tr0ub@dor",
    "cut passwords": "Tr0ub@d…",
    "addresses": "://a@",
    "flat tables": '[{"token":1},"t#"],',
    "one flat table with no end": '[{"token":1},{"a":0},[0,1,2],',
    "flat tables that break off": '[{"token":1},"\n',
}


def redactor():
    made = Redactor()
    for number in range(100):
        made.learn(f"Tr0ub@dor-{number}")
    for number in range(5000):
        made.learn_credential(f"{number:032x}")
    return made


def filled(piece, size):
    return "".join(piece.replace("#", str(number)) for number in range(size // len(piece) + 1))[:size]


def processor_ms(text):
    mask, start = redactor().text, time.process_time()
    mask(text)
    return (time.process_time() - start) * 1000


def main(_arguments):
    for name, piece in TEXTS.items():
        small, large = (processor_ms(filled(piece, size)) for size in (SIZE, 10 * SIZE))
        report(f"{name}: 256 KB, 2.5 MB", f"{small:.0f} ms, {large:.0f} ms")
    return 0
