// An Express app with a route for each thing that a request may do. EXPRESS names the package.
const { execFile, execFileSync } = require("node:child_process");
const crypto = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const os = require("node:os");
const { setTimeout: sleep } = require("node:timers/promises");
const { promisify } = require("node:util");
const { Worker } = require("node:worker_threads");

const express = require(process.env.EXPRESS ?? "express");
const Database = require("libsql");
const nodemailer = require("nodemailer");
const pino = require("pino");
const { Server } = require("socket.io");
const winston = require("winston");
const { WebSocketServer } = require("ws");

const SELF = `http://127.0.0.1:${process.env.PORT}`;
const db = new Database(":memory:");
db.exec("CREATE TABLE note (title TEXT)");
const save = (title) => db.prepare("INSERT INTO note VALUES (?)").run(title);
const app = express().set("views", __dirname).set("view engine", "ejs");

class ValidationError extends Error {}

/** Add a route that answers once `work` has returned, or once its promise has settled. */
function route(path, work) {
  app.post(path, express.json(), (request, response, next) => {
    Promise.resolve(work(request.body, response)).then((result) => response.json(result ?? null), next);
  });
}

app.get("/view", (_request, response) => response.render("view"));
app.get("/headers", (_request, response) => {
  response.setHeader("Server-Timing", "db;dur=53");
  response.writeHead(200, { "X-Own": "1" });
  response.end(JSON.stringify(response.getHeaders()));
});
app.get("/events", (_request, response) => {
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  const tick = () => response.write("data: 1\n\n") && setTimeout(tick, 100);
  tick();
});
app.get("/lines", (_request, response) => response.write("1\n"));
app.post("/body", (request, response) => request.resume().on("end", () => response.json(save("From the body"))));
app.post("/slow-stream", async (_request, response) => {
  response.setHeader("Content-Type", "text/event-stream").write("data: Working\n\n");
  await sleep(700);
  save("Streamed");
  response.end();
});

route("/save", ({ title }) => void save(title));
route("/bulk", () => {
  for (let at = 0; at < 500; at++) db.exec(`SELECT '${"x".repeat(9000)}'`);
});
route("/timer", () => void setTimeout(() => save("Later"), 100));
route("/sleep", () => void sleep(100).then(() => save("Later")));
route("/hash", () => crypto.pbkdf2("a", "b", 200_000, 32, "sha256", () => save("Later")));
route("/read", () => void fs.promises.readFile(__filename).then(() => save("Later")));
route("/interval", () => void setInterval(() => {}, 50));
route("/poll", function poll() {
  save("Polled");
  setTimeout(poll, 500);
});
route("/debounce", () => {
  const flush = () => save("Later");
  clearTimeout(setTimeout(flush, 100));
  setTimeout(flush, 100);
});
route("/long-timer", () => void setTimeout(() => {}, 60_000));
route("/cleared-timer", () => clearTimeout(setTimeout(() => {}, 20_000)));
route("/sync-hash", () => void crypto.pbkdf2Sync("a", "b", 1, 32, "sha256"));
route("/late", () => {
  const interval = setInterval(() => {
    clearInterval(interval);
    save("Late");
  }, 200);
});

route("/throw", (body) => body.user.name); // throws at once
route("/reject", async () => {
  await sleep(1);
  throw new Error("No luck"); // rejects
});
route("/not-found", () => Promise.reject(Object.assign(new Error("No such note"), { status: 404 })));
route("/invalid", () => Promise.reject(new ValidationError("Too short")));
route("/hidden", (body, response) => {
  response.locals.isHidden = true;
  return body.user.name; // throws, and is hidden
});
route("/caught", () => Promise.reject(new Error("Expected")).catch(() => console.error("Nothing to worry about")));
const LOGGERS = {
  console: (error) => console.error("Could not save", error), // logs with console
  stack: (error) => console.log(error.stack), // logs with stack
  pino: (error) => pino().error({ err: error }, "Could not save"), // logs with pino
  winston: (error) => winston.createLogger({ transports: new winston.transports.Console() }).error("No", error), // logs with winston
};
route("/log", ({ logger }) => void LOGGERS[logger](new RangeError("Too far"))); // is logged
route("/library", ({ method }) => void require(`${os.tmpdir()}/node_modules/library.js`)[method](new Error("Own")));
route("/log-later", () => void sleep(20).then(() => null.title).catch(console.error)); // fails later
route("/crash", () => void setTimeout(() => null.title, 20)); // crashes
app.post("/killed/:method", (request, response) => {
  save("Last");
  response[request.params.method]();
  process.kill(process.pid, "SIGKILL");
});
route("/unhandled", () => void sleep(20).then(() => null.title)); // is unhandled

route("/mail", ({ port, to }) => {
  const mailer = nodemailer.createTransport({ host: "127.0.0.1", port, name: "localhost" });
  mailer.sendMail({ from: "app@example.test", to, subject: "Hello", text: "Grüße" }).catch(() => {}); // mails
});
route("/fetch", async ({ url = `${SELF}/save` }) => {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: '{"title":"Sent on"}' };
  await fetch(url, options).then((response) => response.text(), String); // fetches
});
route("/request", ({ url = `${SELF}/save` }) => {
  const request = http.request(url, { method: "POST", headers: { "Content-Type": "application/json" } }); // requests
  request.on("response", (response) => response.resume()).on("error", () => {});
  request.end('{"title":"Sent on"}');
});
route("/socket", () => void net.connect(Number(process.env.PORT), "127.0.0.1").resume().end("*1\r\n$4\r\nPING\r\n"));
route("/process", () => promisify(execFile)("echo", ["Hello"]));
route("/sync-process", () => void execFileSync("true"));
route("/thread", () => void new Worker("", { eval: true }));
route("/file", ({ name }) => fs.promises.writeFile(`${os.tmpdir()}/${name}`, "Text"));
route("/untraced", () => void require(`${os.tmpdir()}/node_modules/sqlite3/index.js`));

app.use((error, _request, response, next) => {
  if (error instanceof ValidationError) response.status(422).json(error.message);
  else if (response.locals.isHidden) response.json("Saved");
  else next(error);
});

const server = app.listen(Number(process.env.PORT), "127.0.0.1");
new Server(server, { destroyUpgrade: false }).on("connection", (socket) => {
  socket.on("save", async (title, acknowledge) => {
    await sleep(20);
    save(title);
    acknowledge({ ok: true });
  });
});
const sockets = new WebSocketServer({ noServer: true });
server.on("upgrade", (request, connection, head) => {
  if (request.url !== "/ws") return;
  sockets.handleUpgrade(request, connection, head, (socket) => {
    socket.on("message", (data) => {
      save(String(data));
      socket.send("Saved");
    });
  });
});
