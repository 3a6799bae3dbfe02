// The browser's half of a Stepper: it asks the kernel for a move, and shows the step that comes back.

const MOVES = [
  ["first", "First", "To the first step"],
  ["back_over", "Back over", "One line back, passing over calls (↑)"],
  ["back", "Back", "One step back (←)"],
  ["next", "Step", "One step on, into calls (→)"],
  ["over", "Over", "One line on, passing over calls (↓)"],
  ["out", "Out", "On until this function has returned"],
  ["last", "Last", "To the end"],
];
const KEYS = { ArrowUp: "back_over", ArrowLeft: "back", ArrowRight: "next", ArrowDown: "over" };

function render({ model, el }) {
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  el.classList.add("labkit-panes");
  const bar = add(el, "div", { className: "labkit-moves" });
  for (const [move, textContent, title] of MOVES) add(bar, "button", { textContent, title, onclick: () => model.send({ move }) });
  const slider = add(bar, "input", { type: "range", min: 0, max: model.get("last"), ariaLabel: "step" });
  const counter = add(bar, "output", {});
  const body = add(el, "div", {});
  let dragged = false; // and no answer yet: a drag asks for one step at a time

  function followSlider() {
    dragged = slider.valueAsNumber !== model.get("number");
    if (dragged) model.send({ move: "to", value: slider.valueAsNumber });
  }

  function show() {
    const scrolled = [...body.querySelectorAll(".labkit-rows")].map((pane) => pane.scrollTop);
    const focused = body.contains(document.activeElement);
    body.innerHTML = model.get("html");
    body.querySelectorAll(".labkit-rows").forEach((pane, place) => (pane.scrollTop = scrolled[place] ?? 0));
    const pane = body.querySelector(".python .labkit-rows");
    const top = pane.querySelector(".next, .failed")?.offsetTop ?? pane.scrollTop;
    if (top < pane.scrollTop || top > pane.scrollTop + pane.clientHeight - 20) pane.scrollTop = top - pane.clientHeight / 3;
    if (focused) pane.focus({ preventScroll: true }); // or the next key would reach the notebook
    counter.value = `step ${model.get("number").toLocaleString("en")} of ${model.get("last").toLocaleString("en")}`;
    dragged ? followSlider() : (slider.value = model.get("number"));
  }

  slider.oninput = () => dragged || followSlider();
  body.onclick = (event) => {
    const line = event.target.closest("[data-line]");
    if (line) model.send({ move: "line", value: Number(line.dataset.line) });
  };
  el.onkeydown = (event) => {
    if (!KEYS[event.key] || isCommand(event)) return;
    event.preventDefault();
    model.send({ move: KEYS[event.key] });
  };
  model.on("change:html", show);
  show();
  return fenceOnceShown(el);
}

export default { render };
