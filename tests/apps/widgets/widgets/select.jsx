import { createRoot } from "react-dom/client";
import Select from "react-select";

const options = ["Lima", "Oslo", "Pune"].map((label) => ({ label, value: label.toLowerCase() }));

export function mount(app, say) {
  createRoot(app).render(<Select aria-label="City" options={options} onChange={({ value }) => say(`Chose ${value}`)} />);
}
