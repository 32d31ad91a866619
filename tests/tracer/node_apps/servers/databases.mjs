// Runs the statements that it is sent, through the driver that DRIVER names.
import http from "node:http";
import os from "node:os";
import { json } from "node:stream/consumers";

const { DRIVER, DATABASE_URL, PORT } = process.env;
const FILE = `${os.tmpdir()}/app.db`;

function sqlite(Database) {
  const open = (file = ":memory:") => {
    const db = new Database(file);
    db.exec("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS note (title TEXT NOT NULL)");
    const run = (sql, values, method = "run") => {
      const args = DRIVER === "libsql" && !values[0]?.title ? [values] : values;
      return method === "exec" ? void db.exec(sql) : db.prepare(sql)[method](...args); // sqlite runs
    };
    return { run, close: () => db.close(), db };
  };
  const shared = open(FILE);
  return {
    open,
    pooled: shared.run,
    transaction: (work) => shared.db.transaction(() => work(shared.run))(),
    async drizzle() {
      const { drizzle } = await import(DRIVER === "libsql" ? "drizzle-orm/libsql" : "drizzle-orm/better-sqlite3");
      const { sqliteTable, text } = await import("drizzle-orm/sqlite-core");
      return [drizzle(DRIVER === "libsql" ? `file:${FILE}` : FILE), sqliteTable("note", { title: text() })];
    },
  };
}

async function drizzleOnPostgres(module, client) {
  const { pgTable, text } = await import("drizzle-orm/pg-core");
  return [(await import(module)).drizzle({ client }), pgTable("note", { title: text() })];
}

function postgresJs({ default: postgres }) {
  const options = { max: 2, onnotice() {} };
  const sql = postgres(DATABASE_URL, options);
  const runOn = (connection) => async (text, values) => {
    return [...(await connection.unsafe(text, values))]; // postgres.js runs
  };
  return {
    async open() {
      const own = postgres(DATABASE_URL, { ...options, max: 1 });
      const reserved = await own.reserve();
      return { run: runOn(reserved), close: () => own.end({ timeout: 0 }) };
    },
    pooled: runOn(sql),
    transaction: (work) => sql.begin((inner) => work(runOn(inner))),
    tagged: (title) => sql`INSERT INTO note ${sql({ title })}`, // postgres.js tag
    batch: (title) => sql.batch([sql`INSERT INTO note (title) VALUES (${title})`, sql`DELETE FROM note WHERE id < 0`]),
    drizzle: () => drizzleOnPostgres("drizzle-orm/postgres-js", sql),
  };
}

const DRIVERS = {
  "better-sqlite3": async () => sqlite((await import("better-sqlite3")).default),
  libsql: async () => sqlite((await import("libsql")).default),
  "node:sqlite": async () => sqlite((await import("node:sqlite")).DatabaseSync),
  postgres: async () => postgresJs(await import("postgres")),
  postgres3: async () => postgresJs(await import("postgres3")),
  async pg() {
    const { default: pg } = await import("pg");
    const { default: Cursor } = await import("pg-cursor");
    const pool = new pg.Pool({ connectionString: DATABASE_URL, max: 2 });
    const runOn = (client) => async (sql, values) => {
      return (await client.query(sql, values)).rows; // pg runs
    };
    return {
      async open() {
        const client = await pool.connect();
        return { run: runOn(client), close: () => client.release(true), client };
      },
      pooled: runOn(pool),
      withCallback: (sql, values, done) => pool.query(sql, values, done),
      unreachable: (sql, values) => new pg.Pool({ host: os.tmpdir() }).query(sql, values),
      async stream(sql) {
        const client = await pool.connect();
        const cursor = client.query(new Cursor(sql));
        const rows = await cursor.read(1);
        await cursor.close();
        client.release();
        return rows;
      },
      drizzle: () => drizzleOnPostgres("drizzle-orm/node-postgres", pool),
    };
  },
  async mysql2() {
    const mysql = await import("mysql2/promise");
    const pool = mysql.createPool({ uri: DATABASE_URL, connectionLimit: 2 });
    const runOn = (client) => async (sql, values, method = "query") => {
      return (await client[method](sql, values))[0]; // mysql2 runs
    };
    return {
      async open() {
        const connection = await pool.getConnection();
        return { run: runOn(connection), close: () => connection.destroy() };
      },
      pooled: runOn(pool),
      withCallback: (sql, values, done) => pool.pool.query(sql, values, done),
      unreachable: (sql, values) => mysql.createPool({ socketPath: `${os.tmpdir()}/none` }).query(sql, values),
      stream: (sql) => pool.pool.query(sql).stream().toArray(),
      async drizzle() {
        const { mysqlTable, text } = await import("drizzle-orm/mysql-core");
        return [(await import("drizzle-orm/mysql2")).drizzle({ client: pool }), mysqlTable("note", { title: text() })];
      },
    };
  },
};

const driver = await DRIVERS[DRIVER]();
const INSERT = `INSERT INTO note (title) VALUES (${/^(pg|postgres)/.test(DRIVER) ? "$1" : "?"})`;
const describe = (error) => ({ error: error.constructor.name, message: error.message, code: error.code });

async function runAll(run, statements) {
  const results = [];
  for (const [sql, values = [], method] of statements) {
    try {
      results.push(await run(sql, values, method));
    } catch (error) {
      results.push(describe(error));
    }
  }
  return results;
}

const ROUTES = {
  "/pooled": (statements) => runAll(driver.pooled, statements),
  async "/alone"(statements) {
    const connection = await driver.open();
    const results = await runAll(connection.run, statements);
    await connection.close(); // closes
    return results;
  },
  "/abandon"() {
    const connection = driver.open(FILE);
    for (const sql of ["BEGIN", "DELETE FROM note"]) connection.run(sql, [], "exec");
    connection.close();
    return driver.pooled("DELETE FROM note", []).changes;
  },
  "/collect"() {
    driver.open().run("BEGIN", [], "exec");
    setImmediate(globalThis.gc);
  },
  "/transaction": (titles) => driver.transaction((run) => titles.map((title) => run(INSERT, [title]))),
  "/callbacks": (title) =>
    new Promise((resolve) => {
      driver.withCallback(INSERT, [title], () => driver.withCallback(INSERT, [`${title} again`], resolve));
    }),
  "/unawaited": (title) => void driver.pooled(INSERT, [title]).then(() => driver.pooled(INSERT, [`${title} again`])),
  "/unreachable": (title) => driver.unreachable(INSERT, [title]),
  "/stream": (sql) => driver.stream(sql),
  "/tagged": (title) => driver.tagged(title),
  "/batch": (title) => driver.batch(title),
  async "/drizzle"(title) {
    const [db, note] = await driver.drizzle();
    await db.select().from(note); // drizzle reads
    await db.insert(note).values({ title }); // drizzle writes
  },
  async "/many"({ count, isVaried }) {
    await driver.pooled("BEGIN", []);
    for (let at = 0; at < count; at++) await driver.pooled(isVaried ? `${INSERT} -- ${at}` : INSERT, [`Row ${at}`]);
    await driver.pooled("COMMIT", []);
  },
  "/huge": () => driver.pooled("SELECT length(?), length(?)", ["\u0001".repeat(1e8), Buffer.alloc(1e8)], "get"),
  async "/odd"() {
    let calls = 0;
    const value = { toPostgres: () => String(++calls), toJSON: () => ++calls, toString: () => String(++calls) };
    Object.defineProperty(value, "lazy", { enumerable: true, get: () => ++calls });
    await driver.pooled("SELECT $1::text, $2::text, $3::text, $4::text, $5::text", [value, 2n ** 70n, NaN, new Date(0), { a: [1] }]);
    return calls;
  },
};

http
  .createServer(async (request, response) => {
    try {
      response.end(JSON.stringify((await ROUTES[request.url](await json(request))) ?? null));
    } catch (error) {
      response.end(JSON.stringify(describe(error)));
    }
  })
  .listen(Number(PORT), "127.0.0.1");
