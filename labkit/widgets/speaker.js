// Plays the blocks of samples that the kernel sends, one after another.

const LEAD = 0.08; // seconds in hand, against jitter
const MOST_BEHIND = 0.3;

function render({ model, el }) {
  const label = el.appendChild(document.createElement("label"));
  label.style.cssText = "margin: 0 8px; line-height: 32px; color: var(--jp-ui-font-color1)";
  const box = Object.assign(document.createElement("input"), { type: "checkbox" });
  label.append(box, " Sound");
  let context, filter;
  let next = 0;
  box.onchange = () => {
    context?.close();
    context = box.checked ? new AudioContext({ sampleRate: model.get("rate") }) : undefined; // it needs a click
    if (!context) return;
    filter = new BiquadFilterNode(context, { type: "highpass", frequency: 20 });
    filter.connect(context.destination);
    next = 0;
  };

  function play(_, [block]) {
    if (!context || next > context.currentTime + MOST_BEHIND) return;
    const samples = new Float32Array(block.buffer.slice(block.byteOffset, block.byteOffset + block.byteLength));
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: context.sampleRate });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(filter);
    if (next < context.currentTime) next = context.currentTime + LEAD;
    source.start(next);
    next += buffer.duration;
    label.dataset.played = Number(label.dataset.played ?? 0) + samples.length;
  }

  model.on("msg:custom", play);
  return () => {
    model.off("msg:custom", play);
    context?.close();
  };
}

export default { render };
