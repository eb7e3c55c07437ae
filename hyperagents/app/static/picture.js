// The widget of the growing picture: its frames, its pointer and its messages.

const EASE_MS = 170;
const SETTLE_MS = 150;

function renderPicture({ model, el }) {
  el.classList.add("ha-widget");
  // Solara typesets text between dollar signs everywhere but in a few tags, such as <pre>.
  const root = element("pre", "ha-picture", el);
  const head = element("div", "ha-head", root);
  const [title, status] = ["ha-title", "ha-status"].map((name) => element("span", name, head));
  const send = (message) => model.send(message);
  makeSearch(head, send);
  const holder = element("div", "ha-canvas", root);
  const canvas = element("canvas", "", holder);
  const tools = element("div", "ha-picture-tools", holder);
  const [refit, leave] = ["Fit", "Leave the surroundings"].map((text) => element("button", "", tools, text));
  const hover = element("div", "ha-hover", holder);
  const card = makeCard(holder, send);
  const caption = element("div", "ha-caption", root);
  const legend = element("div", "ha-legend", root);
  const note = element("div", "ha-note", root);
  Object.assign(canvas, { role: "img", frames: 0 });
  caption.ariaLive = "polite";

  const camera = new Camera();
  let scene, request, lastFrame, changedAt, settleTimer, drag, pointer;
  const box = watchBox(holder, wake);

  function wake() {
    changedAt = performance.now();
    refit.hidden = !camera.isFree;
    request ??= requestAnimationFrame(frame);
  }

  function frame(now) {
    request = undefined;
    if (!scene || !box.width || !box.height) return;
    canvas.frames++;
    if (scene.timeline) {
      const context = blank(canvas, box);
      layOutTimeline(scene, context, box, card.width());
      paintTimeline(scene, context, box);
      return showHover();
    }
    const share = 1 - Math.exp(-Math.min(now - (lastFrame ?? now - 16), 100) / EASE_MS);
    if (drag?.to) holdDragged();
    let remaining = scene.ease(share) * Math.max(camera.scale, 10);
    if (!drag?.to) remaining += camera.follow(scene, box, card.width(), share);
    scene.project(camera, box);
    paintScene(scene, blank(canvas, box), box);
    if (pointer && canvas.frames % 10 === 0) showHover();
    const isMoving = remaining > 0.3 || now - changedAt < (scene.ghosts.length ? GHOST_MS + 50 : REACH_MS);
    lastFrame = isMoving ? now : undefined;
    if (isMoving) request = requestAnimationFrame(frame);
  }

  const pickAt = (x, y) => pick(scene, canvas.getContext("2d"), box, x, y);

  function showHover() {
    hover.textContent = scene && pointer && !drag?.hasMoved ? hoverText(scene, pickAt(...pointer)) : "";
    canvas.style.cursor = hover.textContent ? "pointer" : "";
    if (!hover.textContent) return;
    const [x, y] = pointer;
    hover.style.translate = `calc(${x}px - ${(100 * x) / box.width}%) ${y < 3 * box.em ? y + 1.5 * box.em : y - 2.2 * box.em}px`;
  }

  function holdDragged() {
    const node = scene.nodes.indexOf(drag.id);
    if (node >= 0) for (const array of [scene.at, scene.targets]) array.set(drag.to, 2 * node);
  }

  function update() {
    const data = model.get("scene");
    if (!data.nodes) return;
    const before = scene;
    const goesOn = before?.run === data.run && !before.timeline && !data.timeline;
    scene = canvas.scene = new Scene({ ...model.get("paints"), ...unpacked(data) }, goesOn ? before : undefined);
    if (!goesOn || scene.centre !== before.centre || (camera.isFree && !drag && !camera.sees(scene, box))) {
      camera.isFree = false;
    }
    leave.hidden = !scene.canCentre || scene.centre === null;
    title.textContent = scene.title;
    title.style.color = scene.titleColour;
    status.textContent = scene.status;
    note.textContent = scene.missing || scene.note;
    canvas.ariaLabel = `${scene.title}: ${scene.status}`;
    const differs = (key) => JSON.stringify(scene[key]) !== JSON.stringify(before?.[key]);
    if (differs("caption")) {
      caption.replaceChildren();
      for (const line of scene.caption) element("p", "", caption, line);
    }
    if (differs("legend")) showLegend(legend, scene.legend);
    card.show(scene);
    clearTimeout(settleTimer);
    if (scene.isSettling) settleTimer = setTimeout(() => sendIfConnected(model, { type: "settle" }), SETTLE_MS);
    wake();
  }

  canvas.onpointerdown = ({ offsetX, offsetY, pointerId }) => {
    if (!scene) return;
    canvas.setPointerCapture(pointerId);
    const picked = pickAt(offsetX, offsetY);
    const hyperedge = scene.hyperedges[picked.hyperedge];
    drag = { id: scene.nodes[picked.node], hyperedge, x: offsetX, y: offsetY, hasMoved: false };
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y, pointerType }) => {
    pointer = pointerType === "touch" ? undefined : [x, y];
    showHover();
    if (!drag || scene.timeline || (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < 4)) return;
    if (drag.id === undefined || scene.isRecorded) camera.pan(x - drag.x, y - drag.y);
    else drag.to = camera.toScene(x, y);
    Object.assign(drag, { x, y, hasMoved: true });
    wake();
  };
  canvas.onpointerup = () => {
    if (drag?.to) send({ type: "pin", node: drag.id, position: drag.to });
    else if (drag && !drag.hasMoved) send({ type: "select", node: drag.id, hyperedge: drag.hyperedge });
    drag = undefined;
  };
  canvas.onpointerleave = () => {
    pointer = undefined;
    showHover();
  };
  canvas.onpointercancel = () => (drag = undefined);
  canvas.ondblclick = ({ offsetX, offsetY }) => {
    if (!scene) return;
    const { node } = pickAt(offsetX, offsetY);
    if (node === undefined || scene.isRecorded) refit.click();
    else send({ type: "pin", node: scene.nodes[node] });
  };
  canvas.onwheel = (event) => {
    // Where the page itself scrolls, the wheel is left to it. A pinch comes with Ctrl.
    if (scene?.timeline || (matchMedia("(max-width: 900px)").matches && !event.ctrlKey)) return;
    event.preventDefault();
    if (camera.scale) camera.zoom(Math.exp(-event.deltaY / 500), event.offsetX, event.offsetY);
    wake();
  };
  refit.onclick = () => {
    camera.isFree = false;
    wake();
  };
  leave.onclick = () => send({ type: "centre" });

  model.on("change:scene", update);
  update();
  return () => {
    cancelAnimationFrame(request);
    clearTimeout(settleTimer);
    box.stop();
    card.stop();
    // The widget manager keeps a removed view's element, which must not keep the pixels.
    root.remove();
    canvas.width = 0;
    scene = canvas.scene = undefined;
  };
}
