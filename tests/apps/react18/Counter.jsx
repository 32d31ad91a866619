import { useState } from "react";

export function Counter({ label }) {
  const [count, setCount] = useState(0);
  return (
    <section>
      <button onClick={() => setCount(count + 1)}>Count</button>
      <p>{`${label}: ${count}`}</p>
    </section>
  );
}
