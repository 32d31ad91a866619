import { registerStore, reticle } from "@reticlehq/browser";

const cart = { items: 0 };
const app = document.getElementById("app");
app.innerHTML = '<button data-reticle-source="src/sdk.js:5:17"><b>Add</b></button>';

registerStore("cart", () => cart);
app.firstChild.onclick = () => {
  cart.items++;
  reticle.signal("cart:added", { sku: "pear" });
};

// Nothing listens there.
reticle.connect({ session: "shop", present: false, url: `ws://127.0.0.1:${new URLSearchParams(location.search).get("port")}/reticle` });
