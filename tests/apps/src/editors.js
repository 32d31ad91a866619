import { EditorView, basicSetup } from "codemirror";
import Quill from "quill";
import "quill/dist/quill.core.css";

const app = document.getElementById("app");
app.innerHTML = '<div id="code"></div><div id="prose"><p>Old <b>words</b></p><p>More</p></div>';

// Long enough that CodeMirror renders only part of it.
const doc = "old line\n".repeat(2000);
const code = new EditorView({ doc, parent: app.firstChild, extensions: [basicSetup, EditorView.theme({ "&": { height: "200px" } })] });
const prose = new Quill("#prose");

window.models = { code: () => code.state.doc.toString(), prose: () => prose.getText().slice(0, -1) };
