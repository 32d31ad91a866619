import * as monaco from "monaco-editor/editor/editor.api.js";
import EditorWorker from "monaco-editor/editor/editor.worker.js?worker";
import "monaco-editor/features/clipboard/register.js";

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

export function mount(app, say) {
  app.style.cssText = "height: 200px; width: 600px";
  const editor = monaco.editor.create(app, { value: "old line\n".repeat(300), ariaLabel: "Config" });
  editor.onDidChangeModelContent(() => say(`Holds ${JSON.stringify(editor.getValue())}`));
}
