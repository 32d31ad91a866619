import http from "node:http";

import { PrismaPg } from "@prisma/adapter-pg";

import client from "./client/index.js";

const prisma = new client.PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.POSTGRES_URL, max: 2 }) });
await prisma.$executeRaw`DROP TABLE IF EXISTS "Memo"`;
await prisma.$executeRaw`CREATE TABLE "Memo" (id serial PRIMARY KEY, title text UNIQUE)`;

async function saveTwice(title) {
  await prisma.$transaction(async (transaction) => {
    await transaction.memo.create({ data: { title } }); // first
    await transaction.memo.create({ data: { title } }); // second
  });
}

async function save(title) {
  await prisma.memo.findMany({ where: { title } }); // reads
  await prisma.memo.create({ data: { title } }); // writes
}

http
  .createServer(async (request, response) => {
    const [, route, title] = request.url.split("/");
    await (route === "twice" ? saveTwice(title).catch(() => {}) : save(title));
    response.end();
  })
  .listen(Number(process.env.PORT), "127.0.0.1");
