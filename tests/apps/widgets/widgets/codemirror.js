import { EditorView, basicSetup } from "codemirror";

export function mount(app, say) {
  const tell = EditorView.updateListener.of(({ docChanged, state }) => docChanged && say(`Holds ${JSON.stringify(state.doc.toString())}`));
  const looks = [EditorView.contentAttributes.of({ "aria-label": "Config" }), EditorView.theme({ "&": { height: "200px" } })];
  new EditorView({ doc: "old line\n".repeat(300), parent: app, extensions: [basicSetup, tell, ...looks] });
}
