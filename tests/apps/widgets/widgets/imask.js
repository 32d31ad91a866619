import IMask from "imask";

export function mount(app, say) {
  app.innerHTML = "<label>Phone <input></label>";
  const mask = IMask(app.querySelector("input"), { mask: "+{1} (000) 000-0000", lazy: false });
  mask.on("accept", () => say(`Call ${mask.unmaskedValue}.`));
}
