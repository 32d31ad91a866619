// A Fastify app that logs nothing. With HTTP2 set, it speaks that.
import Fastify from "fastify";

const app = Fastify({ http2: Boolean(process.env.HTTP2) });
const schema = { body: { type: "object", required: ["title"] } };

app.post("/throw", async (request) => request.body.user.name); // throws
app.post("/checked", { schema }, async () => "Saved");
await app.listen({ host: "127.0.0.1", port: Number(process.env.PORT) });
