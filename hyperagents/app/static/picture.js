// The widget of the growing picture: its frames, its pointer and its messages.

const EASE_MS = 170;
const SETTLE_MS = 150;

function render({ model, el }) {
  el.classList.add("ha-widget");
  // Solara typesets text between dollar signs everywhere but in a few tags, such as <pre>.
  const root = element("pre", "ha-picture", el);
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

  const camera = new Camera();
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
    let remaining = scene.ease(share) * Math.max(camera.scale, 10);
    if (!drag?.to) remaining += camera.follow(scene, box, inspector.width(), share);
    scene.project(camera, box);
    paintScene(scene, blank(canvas, box), box);
    canvas.frames++;
    const isMoving = remaining > 0.3 || now - changedAt < (scene.ghosts.length ? GHOST_MS + 50 : REACH_MS);
    lastFrame = isMoving ? now : undefined;
    if (isMoving) request = requestAnimationFrame(frame);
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
    if (!scene) return;
    canvas.setPointerCapture(pointerId);
    const picked = pick(scene, canvas.getContext("2d"), offsetX, offsetY);
    const hyperedge = scene.hyperedgeIds[picked.hyperedge];
    drag = { id: scene.ids[picked.node], hyperedge, x: offsetX, y: offsetY, hasMoved: false };
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    if (!drag || (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < 4)) return;
    if (drag.id === undefined) camera.pan(x - drag.x, y - drag.y);
    else drag.to = camera.toScene(x, y);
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
    if (!scene) return;
    const { node } = pick(scene, canvas.getContext("2d"), offsetX, offsetY);
    if (node === undefined) refit.click();
    else model.send({ type: "pin", node: scene.ids[node] });
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    if (camera.scale) camera.zoom(Math.exp(-event.deltaY / 500), event.offsetX, event.offsetY);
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
    // The widget manager keeps a removed view's element, which must not keep the pixels.
    root.remove();
    canvas.width = 0;
    scene = canvas.scene = undefined;
  };
}

export default { render };
