import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Counter } from "./Counter.jsx";
import { Effects } from "./Effects.jsx";
import { Faults } from "./Faults.jsx";
import { Stores } from "./Stores.jsx";

createRoot(document.getElementById("app")).render(
  <QueryClientProvider client={new QueryClient()}>
    <Counter label="Apples" />
    <Faults />
    <Stores />
    {location.search === "?busy" && <Effects />}
  </QueryClientProvider>,
);
