import axios from "axios";
import { useState } from "react";

const client = axios.create();
client.interceptors.request.use(async (config) => config);

function Broken({ order }) {
  return <p>{order.missing.total}</p>;
}

export function Faults() {
  const [said, say] = useState("");
  const [order, setOrder] = useState(null);

  async function byFetch() {
    say("Saved");
    await fetch("/api/save?status=500", { method: "POST" });
  }

  async function byAxios() {
    say("Saved");
    await axios.post("/api/save?status=500").catch(() => {});
  }

  async function byClient() {
    say("Saved");
    await client.post("/api/save?status=500").catch(() => {});
  }

  function byThrow() {
    say("Saved");
    throw new Error("no address");
  }

  return (
    <section>
      <button onClick={byFetch}>Fetch</button>
      <button onClick={byAxios}>Axios</button>
      <button onClick={byClient}>Intercepted</button>
      <button onClick={byThrow}>Throw</button>
      <button onClick={() => setOrder({})}>Render</button>
      <p>{said}</p>
      {order && <Broken order={order} />}
    </section>
  );
}
