import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DateField } from "@mui/x-date-pickers/DateField";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { createRoot } from "react-dom/client";

export function mount(app, say) {
  createRoot(app).render(
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <DateField label="Due" defaultValue={dayjs("2030-06-07")} onChange={(date) => say(`Due on ${date?.format("YYYY-MM-DD")}`)} />
    </LocalizationProvider>,
  );
}
