import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";

/** Answers anything under /api with the status that its query asks for. */
function answer(request, response) {
  response.statusCode = Number(new URL(request.url, "http://localhost").searchParams.get("status") ?? 200);
  response.setHeader("Content-Type", "application/json");
  response.end(JSON.stringify({ name: "Ada" }));
}

export default {
  cacheDir: ".vite",
  plugins: [react(), vue(), { name: "api", configureServer: ({ middlewares }) => void middlewares.use("/api", answer) }],
  server: { host: "127.0.0.1", strictPort: true },
};
