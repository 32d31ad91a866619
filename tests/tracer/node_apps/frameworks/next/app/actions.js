"use server";
import { redirect } from "next/navigation";
import { after } from "next/server";

import { jobs } from "../jobs";

export async function act(job) {
  if (job === "redirects") redirect("/");
  if (job === "after") after(jobs.later);
  else await jobs[job]();
}
