import { data, redirect } from "react-router";

import { jobs } from "../jobs";

export async function action({ request }) {
  const job = (await request.formData()).get("job");
  if (job === "redirects") throw redirect("/");
  if (job === "refuses") throw data("Not yours", { status: 403 });
  await jobs[job]();
}

export default function Root() {
  return <html lang="en" />;
}
