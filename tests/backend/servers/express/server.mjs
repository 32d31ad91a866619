import express from "express";
import pino from "pino";

const [app, log] = [express(), pino({ base: null })];

app.post("/share", (request, response) => {
  response.json(request.user.email); // share
});
app.post("/json", (request, response) => {
  log.error({ err: new RangeError("too many guests"), req: { method: "POST", url: request.url } }, "failed"); // json
  response.sendStatus(500);
});
app.listen(Number(globalThis.process.env.PORT), "127.0.0.1");
