import react from "@vitejs/plugin-react";

export default { plugins: [react()], logLevel: "error", build: { minify: false, reportCompressedSize: false }, preview: { host: "127.0.0.1", strictPort: true } };
