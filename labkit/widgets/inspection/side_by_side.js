// Pointing at a line lights all that belongs to its line of Python, and a click brings those lines into view.

function render({ model, el }) {
  el.classList.add("labkit-panes");
  let chosen = null;
  const rowsOf = (line) => [...el.querySelectorAll(`[data-python="${line}"]`)];
  const lineAt = (event) => event.target.closest("[data-python]")?.dataset.python ?? null;

  function light(line) {
    el.querySelectorAll(".lit").forEach((row) => row.classList.remove("lit"));
    rowsOf(line).forEach((row) => row.classList.add("lit"));
  }

  function choose(line, stays) {
    light((chosen = line));
    for (const pane of el.querySelectorAll(".labkit-rows")) {
      const first = pane.querySelector(".lit");
      if (first && pane !== stays) pane.scrollTop = first.offsetTop - pane.clientHeight / 4;
    }
  }

  el.onpointerover = (event) => light(lineAt(event) ?? chosen);
  el.onpointerleave = () => light(chosen);
  el.onclick = (event) => choose(lineAt(event), event.target.closest(".labkit-rows"));
  el.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.target.closest(".python")) return;
    event.preventDefault();
    const lines = [...el.querySelectorAll(".python [data-python]")].map((row) => row.dataset.python);
    choose(lines[lines.indexOf(chosen) + step] ?? chosen);
  };
  const show = () => ([el.innerHTML, chosen] = [model.get("html"), null]);
  model.on("change:html", show);
  show();
  return fenceOnceShown(el);
}

export default { render };
