import { error, redirect } from "@sveltejs/kit";

import { jobs } from "../../jobs";

export const actions = {
  async default({ request }) {
    const job = (await request.formData()).get("job");
    if (job === "redirects") redirect(303, "/");
    if (job === "refuses") error(403, "Not yours");
    await jobs[job]();
  },
};
