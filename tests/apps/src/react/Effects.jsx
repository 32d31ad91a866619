import { useEffect, useState } from "react";

/** Renders all the time, and keeps a failing write going from an effect. */
function Heartbeat() {
  const [tick, setTick] = useState(0);
  const beat = Math.floor(tick / 5);
  useEffect(() => {
    const timer = setInterval(() => setTick((last) => last + 1), 4);
    return () => clearInterval(timer);
  }, []);
  useEffect(() => void fetch("/api/beat?status=500", { method: "POST" }), [beat]);
  return <p>{beat > 3 ? "Beating" : "Starting"}</p>;
}

/** A click leads to its write only through a render and an effect, twice over. */
function Saver({ name, status }) {
  const [asked, setAsked] = useState(0);
  const [saved, setSaved] = useState(0);
  useEffect(() => setSaved(asked), [asked]);
  useEffect(() => void (saved && fetch(`/api/${name}?status=${status}`, { method: "POST" })), [saved]);
  return (
    <p>
      <button onClick={() => setTimeout(() => setAsked(asked + 1))}>{name}</button> {`${name} ${asked} saved`}
    </p>
  );
}

export function Effects() {
  return (
    <section>
      <Heartbeat />
      <Saver name="draft" status={200} />
      <Saver name="order" status={500} />
    </section>
  );
}
