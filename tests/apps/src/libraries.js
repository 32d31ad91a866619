// Buttons that say "Saved" and then go on, under the library that the query names.

if (location.search === "?zone") await import("zone.js");
else (await import("@sinonjs/fake-timers")).install({ shouldAdvanceTime: true });

/** @param {number} status */
const save = (status) => fetch(`/api/save?status=${status}`, { method: "POST" });

const BUTTONS = {
  Later: () => setTimeout(() => save(200), 100),
  Cancelled: () => clearTimeout(setTimeout(() => save(500), 100)),
  Failing: () => {
    setTimeout(async () => {
      await fetch("/api/check");
      setTimeout(() => save(500), 100);
    }, 100);
  },
  Rejecting: () => Promise.reject(new Error("nobody caught it")),
  Catching: () => {
    const failure = Promise.reject(new Error("caught late"));
    setTimeout(() => failure.catch(() => {}), 50);
  },
};

for (const [name, work] of Object.entries(BUTTONS)) {
  const button = Object.assign(document.createElement("button"), { textContent: name });
  button.addEventListener("click", () => {
    button.after(`Saved by ${name}`);
    work();
  });
  document.querySelector("#app")?.append(button);
}
