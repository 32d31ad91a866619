// Shows the widget that the address names. Each says what its own model holds, so that a test does not go by what it draws.

const widgets = import.meta.glob("./widgets/*");
const name = Object.keys(widgets).find((path) => path.includes(`/${/\w+/.exec(location.search)[0]}.`));
const { mount } = await widgets[name]();
const say = (words) => (document.getElementById("out").textContent = words);
mount(document.getElementById("app"), say);
