import { parseDate } from "@internationalized/date";
import { DateField, DateInput, DateSegment, I18nProvider, Label } from "react-aria-components";
import { createRoot } from "react-dom/client";

export function mount(app, say) {
  createRoot(app).render(
    <I18nProvider locale="en-GB">
      <DateField defaultValue={parseDate("2030-06-07")} onChange={(date) => say(`Due on ${date}`)}>
        <Label>Due</Label>
        <DateInput>{(segment) => <DateSegment segment={segment} />}</DateInput>
      </DateField>
    </I18nProvider>,
  );
}
