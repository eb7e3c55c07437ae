// The widget of the growing picture: its camera, its pointer and the text around it.

const EASE_MS = 170;
const SETTLE_MS = 150;

function render({ model, el }) {
  el.classList.add("ha-widget");
  const root = element("div", "ha-picture", el);
  const head = element("div", "ha-head", root);
  const [title, status] = ["ha-title", "ha-status"].map((name) => element("span", name, head));
  const holder = element("div", "ha-canvas", root);
  const canvas = element("canvas", "", holder);
  const refit = element("button", "ha-refit", holder, "Fit");
  const inspector = makeInspector(holder, () => model.send({ type: "select" }));
  const caption = element("div", "ha-caption", root);
  const legend = element("div", "ha-legend", root);
  const note = element("div", "ha-note", root);
  Object.assign(canvas, { role: "img", frames: 0 });
  caption.ariaLive = "polite";

  const camera = { x: 0, y: 0, scale: 0, isFree: false };
  let scene, request, lastFrame, changedAt, settleTimer, drag;
  const box = watchBox(holder, wake);

  function wake() {
    changedAt = performance.now();
    refit.hidden = !camera.isFree;
    request ??= requestAnimationFrame(frame);
  }

  function frame(now) {
    request = undefined;
    if (!scene || !box.width || !box.height) return;
    const share = 1 - Math.exp(-Math.min(now - (lastFrame ?? now - 16), 100) / EASE_MS);
    if (drag?.to) holdDragged();
    const remaining = scene.ease(share) * Math.max(camera.scale, 10) + followScene(share);
    scene.paint(blank(canvas, box), camera, box);
    canvas.frames++;
    const isMoving = remaining > 0.3 || now - changedAt < (scene.ghosts.length ? GHOST_MS + 50 : REACH_MS);
    lastFrame = isMoving ? now : undefined;
    if (isMoving) request = requestAnimationFrame(frame);
  }

  // Eases the camera to show everything, until the user takes it over.
  function followScene(share) {
    if (camera.isFree || drag?.to) return 0;
    const [low, high] = [[-1, -1], [1, 1]];
    scene.targets.forEach((value, i) => {
      low[i & 1] = Math.min(low[i & 1], value);
      high[i & 1] = Math.max(high[i & 1], value);
    });
    const spare = scene.outlines ? 1.3 : 0.6;
    const inset = inspector.width();
    const sizes = [box.width - inset - box.em, box.height - box.em];
    const fits = sizes.map((size, k) => Math.max(size, 40) / (high[k] - low[k] + spare));
    const scale = Math.min(...fits, 6.5 * box.em);
    const goal = {
      scale,
      x: (box.width - inset) / 2 - (scale * (low[0] + high[0])) / 2,
      y: box.height / 2 - (scale * (low[1] + high[1])) / 2,
    };
    const isFirst = !camera.scale;
    const remaining = Math.abs(1 - camera.scale / scale) * box.width + Math.hypot(goal.x - camera.x, goal.y - camera.y);
    for (const key in goal) camera[key] += (goal[key] - camera[key]) * (isFirst ? 1 : share);
    return remaining;
  }

  function holdDragged() {
    const node = scene.ids.indexOf(drag.id);
    if (node >= 0) for (const array of [scene.at, scene.targets]) array.set(drag.to, 2 * node);
  }

  function update() {
    const data = model.get("scene");
    if (!data.ids) return;
    const before = scene;
    scene = canvas.scene = new Scene(data, before);
    title.textContent = scene.title;
    title.style.color = scene.titleColour;
    status.textContent = scene.status;
    note.textContent = scene.note;
    canvas.ariaLabel = `${scene.title}: ${scene.status}`;
    const differs = (key) => JSON.stringify(scene[key]) !== JSON.stringify(before?.[key]);
    if (differs("caption")) {
      caption.replaceChildren();
      for (const line of scene.caption) element("p", "", caption, line);
    }
    if (differs("legend")) showLegend(legend, scene.legend);
    inspector.show(scene.inspector);
    clearTimeout(settleTimer);
    if (scene.isSettling) settleTimer = setTimeout(() => model.send({ type: "settle" }), SETTLE_MS);
    wake();
  }

  canvas.onpointerdown = ({ offsetX, offsetY, pointerId }) => {
    canvas.setPointerCapture(pointerId);
    const picked = scene.pick(canvas.getContext("2d"), offsetX, offsetY);
    const hyperedge = scene.hyperedgeIds[picked.hyperedge];
    drag = { id: scene.ids[picked.node], hyperedge, x: offsetX, y: offsetY, hasMoved: false };
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    if (!drag || (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < 4)) return;
    if (drag.id === undefined) {
      Object.assign(camera, { x: camera.x + x - drag.x, y: camera.y + y - drag.y, isFree: true });
    } else {
      drag.to = [(x - camera.x) / camera.scale, (y - camera.y) / camera.scale];
    }
    Object.assign(drag, { x, y, hasMoved: true });
    wake();
  };
  canvas.onpointerup = () => {
    if (drag?.to) model.send({ type: "pin", node: drag.id, position: drag.to });
    else if (drag && !drag.hasMoved) model.send({ type: "select", node: drag.id, hyperedge: drag.hyperedge });
    drag = undefined;
  };
  canvas.onpointercancel = () => (drag = undefined);
  canvas.ondblclick = ({ offsetX, offsetY }) => {
    const { node } = scene.pick(canvas.getContext("2d"), offsetX, offsetY);
    if (node === undefined) refit.click();
    else model.send({ type: "pin", node: scene.ids[node] });
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const scale = Math.max(0.3, Math.min(camera.scale * Math.exp(-event.deltaY / 500), 400));
    const keep = (key, pointer) => pointer - ((pointer - camera[key]) * scale) / camera.scale;
    Object.assign(camera, { x: keep("x", event.offsetX), y: keep("y", event.offsetY), scale, isFree: true });
    wake();
  };
  refit.onclick = () => {
    camera.isFree = false;
    wake();
  };

  model.on("msg:custom", ({ save }) =>
    canvas.toBlob((image) => {
      const link = Object.assign(document.createElement("a"), { download: save });
      link.href = URL.createObjectURL(image);
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    }),
  );
  model.on("change:scene", update);
  update();
  return () => {
    cancelAnimationFrame(request);
    clearTimeout(settleTimer);
    box.stop();
    inspector.stop();
  };
}

function showLegend(legend, entries) {
  legend.replaceChildren();
  for (const { shape, colours, before, label } of entries) {
    const entry = element("span", "ha-key", legend, before ?? "");
    const swatch = element("i", `ha-${shape}`, entry);
    swatch.style.color = colours[0];
    if (colours.length > 1) swatch.style.background = `linear-gradient(to right, ${colours})`;
    entry.append(label);
  }
}

function makeInspector(parent, close) {
  const card = element("div", "ha-inspector", parent);
  const button = element("button", "", card, "×");
  Object.assign(button, { onclick: close, ariaLabel: "Close" });
  const [title, facts] = [element("b", "", card), element("div", "", card)];
  const holder = element("div", "ha-chart", card);
  const canvas = element("canvas", "", holder);
  let chart;
  const box = watchBox(holder, () => chart && drawChart(canvas, box, chart));
  return {
    stop: box.stop,
    width: () => (chart ? box.width + box.em : 0),
    show(agent) {
      card.hidden = !agent;
      chart = agent?.chart;
      if (!agent) return;
      title.textContent = agent.title;
      facts.replaceChildren();
      for (const fact of agent.facts) element("p", "", facts, fact);
      drawChart(canvas, box, chart);
    },
  };
}

export default { render };
