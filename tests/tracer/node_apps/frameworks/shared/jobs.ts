// What each framework's app can be asked to do. The types move each line away from its compiled place.
import Database from "better-sqlite3";
import mysql from "mysql2/promise";
import nodemailer from "nodemailer";
import pg from "pg";
import postgres from "postgres";

interface Form {
  user?: {
    name: string;
  };
}

const db = new Database(":memory:");
const form: Form = {};
const { POSTGRES_URL, MYSQL_URL, SERVICE_URL } = process.env;

export const jobs: Record<string, () => unknown> = {
  nothing() {},
  sqlite() {
    db.exec("CREATE TABLE IF NOT EXISTS note (title TEXT)");
    db.prepare("INSERT INTO note VALUES (?)").run("Milk"); // sqlite
  },
  async pg() {
    await new pg.Pool({ connectionString: POSTGRES_URL }).query("SELECT $1::text", ["Milk"]); // pg
  },
  async postgres() {
    await postgres(POSTGRES_URL)`SELECT ${"Milk"}::text`; // postgres
  },
  async mysql() {
    await mysql.createPool(MYSQL_URL).query("SELECT ?", ["Milk"]); // mysql
  },
  async mail() {
    await nodemailer.createTransport({ jsonTransport: true }).sendMail({ to: "ada@example.test" }); // mail
  },
  async fetches() {
    await fetch(SERVICE_URL, { method: "POST", body: "Milk" }).catch(String); // fetches
  },
  throws() {
    return form.user!.name; // throws
  },
  logs() {
    try {
      JSON.parse("{"); // fails
      console.log("It was read"); // is skipped
    } catch (error) {
      console.error("Could not read it", error); // logs
    }
  },
  later() {
    setTimeout(() => jobs.sqlite(), 200);
  },
};
