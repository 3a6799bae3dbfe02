// The browser's half of a live view. It asks for each frame, so a view that nobody sees costs nothing.

// A second request keeps the kernel busy while the first answer travels, and its packet acknowledges that
// answer, which TCP would otherwise hold back.
const MOST_IN_FLIGHT = 2;
const LOST_AFTER_MS = 5000;

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// Even the same text again would have the page laid out afresh.
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

async function decode({ format, width, height }, bytes) {
  if (format === "jpeg") return createImageBitmap(new Blob([bytes]));
  const { readable, writable } = new DecompressionStream("deflate");
  const [reader, picture] = [readable.getReader(), new ImageData(width, height)];
  writable.getWriter().write(bytes);
  for (let filled = 0; filled < picture.data.length; ) {
    const { value } = await reader.read();
    picture.data.set(value, filled);
    filled += value.length;
  }
  return picture;
}

// Calls back with "down", "drag" or "up", and the place as fractions of the element's size.
function watchPointer(element, callback) {
  const report = (kind, event) => {
    const box = element.getBoundingClientRect();
    const within = (fraction) => Math.min(Math.max(fraction, 0), 0.9999);
    callback(kind, within((event.clientX - box.left) / box.width), within((event.clientY - box.top) / box.height));
  };
  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    report("down", event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && report("drag", event);
  element.onpointerup = element.onpointercancel = (event) =>
    element.hasPointerCapture(event.pointerId) && report("up", event);
}

// Gives a function that lists the keys that are down, or have been since it was last called.
function watchKeys(canvas, codes) {
  const held = new Set();
  let seen = new Set();
  canvas.tabIndex = 0;
  canvas.dataset.lmSuppressShortcuts = "true";
  canvas.addEventListener("mousedown", (event) => {
    event.stopPropagation(); // or the notebook takes the focus back
    canvas.focus({ preventScroll: true });
  });
  canvas.onblur = () => held.clear();
  canvas.onkeydown = canvas.onkeyup = (event) => {
    if (event.type === "keyup") held.delete(event.code);
    if (event.code === "Escape") canvas.blur();
    if (!codes.includes(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "keydown") [held, seen].forEach((keys) => keys.add(event.code));
  };
  return () => {
    const keys = [...seen];
    seen = new Set(held);
    return keys;
  };
}

// Gives a function that tells how far the pad leans, from -1 to 1 rightwards and upwards.
function addTiltPad(parent) {
  const pad = add(parent, "div", "labkit-pad", "drag to tilt");
  const knob = add(pad, "div", "labkit-knob");
  let lean = [0, 0];
  watchPointer(pad, (kind, across, down) => {
    if (kind === "up") across = down = 0.5;
    lean = [2 * across - 1, 1 - 2 * down];
    Object.assign(knob.style, { left: `${100 * across}%`, top: `${100 * down}%` });
  });
  return () => lean;
}

function render({ model, el }) {
  const settings = model.get("settings");
  const viewer = Math.random().toString(36).slice(2);
  const root = add(el, "div", "labkit");
  const stage = add(root, "div", "labkit-stage");
  const canvas = add(stage, "canvas", settings.pointer ? "pointer" : "");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", settings.alt);
  const under = add(root, "div", "labkit-under");
  const pause = settings.animated && add(under, "button", "labkit-pause", "Pause");
  const caption = add(under, "div", "labkit-caption");
  const help = add(root, "div", "labkit-help", settings.keys ? `Click the picture to use the keys. ${settings.help}` : "");
  const error = add(root, "div", "labkit-error");
  error.setAttribute("role", "alert");
  const keys = settings.keys ? watchKeys(canvas, settings.keys) : () => [];
  const tilt = settings.tilt ? addTiltPad(stage) : () => [0, 0];

  let [visible, paused, failed, wanted] = [false, false, false, false];
  let [inFlight, askedAt, clock, scheduled, frames] = [0, 0, null, 0, 0];
  let pointer = [];
  let painting = Promise.resolve();
  const playing = () => settings.animated && !paused && !failed;

  function ask(now) {
    const elapsed_ms = playing() && clock !== null ? Math.max(0, Math.round(now) - clock) : 0;
    clock = playing() ? Math.round(now) : null;
    model.send({ type: "frame", viewer, elapsed_ms, pointer, keys: keys(), tilt: tilt() });
    [pointer, wanted, askedAt] = [[], false, now];
    inFlight += 1;
  }

  function tick(now) {
    scheduled = 0;
    if (!visible || !(playing() || wanted)) return;
    if (now - askedAt > LOST_AFTER_MS) inFlight = Math.min(inFlight, MOST_IN_FLIGHT - 1);
    if (inFlight < MOST_IN_FLIGHT) ask(now);
    wake();
  }

  function wake() {
    scheduled ||= requestAnimationFrame(tick);
  }

  function paint(message, picture) {
    if (message.picture) {
      const { width, height, zoom } = message.picture;
      if (canvas.width !== width || canvas.height !== height || !frames) {
        Object.assign(canvas, { width, height });
        canvas.style.width = `${width * zoom}px`;
        under.style.maxWidth = help.style.maxWidth = `${Math.max(width * zoom, 440)}px`;
        canvas.classList.toggle("pixels", zoom > 1);
      }
      const context = canvas.getContext("2d", { alpha: false });
      picture instanceof ImageData ? context.putImageData(picture, 0, 0) : context.drawImage(picture, 0, 0);
      picture.close?.();
      canvas.dataset.frames = ++frames;
    }
    canvas.style.display = frames ? "" : "none";
    say(caption, message.caption);
    say(error, message.error);
    error.classList.toggle("unsolved", message.unsolved);
  }

  function receive(message, buffers) {
    if (message.answers === viewer) inFlight = Math.max(0, inFlight - 1);
    failed = Boolean(message.error);
    if (pause) say(pause, playing() ? "Pause" : "Play");
    const decoded = message.picture && decode(message.picture, buffers[0]); // side by side, but painted in order
    painting = painting.then(async () => paint(message, await decoded)).catch(console.error);
    wake();
  }

  if (settings.pointer) {
    watchPointer(canvas, (...event) => {
      if (event[0] === "drag" && pointer.length > 32) pointer.pop();
      pointer.push(event);
      wanted = true;
      wake();
    });
  }
  if (pause) {
    pause.onclick = () => {
      [paused, failed, clock] = [playing(), false, null];
      say(pause, paused ? "Play" : "Pause");
      wake();
    };
  }
  const sight = new IntersectionObserver((entries) => {
    [visible, wanted, clock] = [entries.at(-1).isIntersecting, true, null];
    visible ? wake() : model.send({ type: "hidden", viewer });
  });
  sight.observe(root);
  model.on("msg:custom", receive);
  receive(...model.get("first"));
  return () => {
    visible = false;
    sight.disconnect();
    model.off("msg:custom", receive);
    model.send({ type: "hidden", viewer });
  };
}

export default { render };
