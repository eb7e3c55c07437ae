// An exported page: its controls, and the stand-ins for Python that feed the widgets.

const recording = JSON.parse(document.getElementById("recording").textContent);
const [views, message] = [".ha-views", "div[role=alert]:not(noscript *)"].map((s) => document.querySelector(s));
const control = (id) => document.getElementById(id);
const buttons = [...document.querySelectorAll(".ha-variant")];
const unpacking = [];
let variant, player, tracks, chosen, lastTick, painted;
let run = 0;

// As much of a widget's model as the widgets use
function mount(render, slot, values, receive) {
  const listeners = {};
  const model = {
    get: (name) => values[name],
    on: (name, listener) => (listeners[name] = listener),
    send: receive,
    set(name, value) {
      values[name] = value;
      listeners[`change:${name}`]();
    },
  };
  render({ model, el: slot.firstElementChild });
  return model;
}

const charts = mount(renderCharts, views.querySelector(".ha-slot-charts"), { charts: [] });
const sides = [...views.querySelectorAll(".ha-slot")].map((slot, number) => {
  const side = { slot, selected: null };
  side.model = mount(renderPicture, slot, { scene: {}, paints: recording.paints }, (asked) => {
    const scene = tracks.pictures[number].items[player.frame.scene];
    const node = asked.type === "search" ? findRecorded(scene, asked.text) : asked.node;
    const { hyperedge } = asked;
    side.selected = node !== undefined ? { node } : hyperedge !== undefined ? { hyperedge } : null;
    paintSide(number, asked.text && node === undefined ? "The picture has no such node now." : "");
  });
  return side;
});

function paintSide(number, missing = "") {
  const [side, track] = [sides[number], tracks.pictures[number]];
  const card = side.selected && recordedCard(track, player.frames.slice(0, player.place + 1), side.selected);
  side.model.set("scene", {
    ...track.items[player.scene],
    title: variant.titles[number],
    titleColour: recording.sideColours[number],
    selected: card && side.selected,
    showsDepartures: player.frame.beats > 0,
    isRecorded: true,
    ...{ run, card, missing, pinned: [], others: [] },
  });
}

function paint() {
  const { frame, place, beat, isPlaying } = player;
  control("play").textContent = isPlaying ? "Pause" : "Play";
  if (painted === `${run} ${player.scene}`) return;
  painted = `${run} ${player.scene}`;
  const mode = beat !== null ? "ha-explaining" : frame.isLarge ? "ha-large" : "";
  views.className = `ha-views ${variant.titles.length === 1 ? "ha-one" : "ha-two"} ${mode}`;
  variant.titles.forEach((_, number) => paintSide(number));
  charts.set("charts", tracks.charts.items[place]);
  control("timeline").value = place;
  if (document.activeElement !== control("event")) control("event").value = frame.event.toLocaleString("en");
  document.querySelector(".ha-clock").textContent = frame.time;
}

function act(change) {
  if (!player) return;
  message.hidden = true;
  change();
  paint();
  if (player.needsTicks && lastTick === undefined) {
    lastTick = performance.now();
    requestAnimationFrame(tick);
  }
}

function tick() {
  const now = performance.now();
  player.tick(Math.min(now - lastTick, 250) / 1000);
  paint();
  lastTick = player.needsTicks ? now : undefined;
  if (player.needsTicks) requestAnimationFrame(tick);
}

function say(text) {
  Object.assign(message, { textContent: text, hidden: false });
}

// The last event up to which the recording leaves none out
function lastExplained() {
  const gap = variant.frames.findIndex((frame, place) => place && !frame.beats);
  return variant.frames.at(gap < 0 ? -1 : gap - 1).event.toLocaleString("en");
}

function explain(byItself) {
  if (!player.explain(byItself)) say(`This page explains the events up to ${lastExplained()}. Go back to one of those.`);
}

function goToEvent(text) {
  const event = Number(text.replace(/[, ]/g, ""));
  if (Number.isFinite(event) && text.trim()) player.goToEvent(event);
  const nearest = (control("event").value = player.frame.event.toLocaleString("en"));
  if (player.frame.event !== event) say(`This page doesn't hold that event. It shows event ${nearest}.`);
}

async function choose(number) {
  chosen = number;
  buttons.forEach((button, place) => button.setAttribute("aria-pressed", place === number));
  const next = recording.variants[number];
  const unpacked = (place) => (unpacking[place] ??= unpackTrack(recording.tracks[place]));
  const [chartTrack, ...pictures] = await Promise.all([next.charts, ...next.pictures].map(unpacked));
  if (chosen !== number) return;
  const before = player;
  [variant, tracks] = [next, { charts: chartTrack, pictures }];
  player = new RecordedPlayer(variant, Number(control("speed").value));
  sides.forEach((side, place) => (side.slot.hidden = place >= pictures.length));
  const last = variant.frames.at(-1).event.toLocaleString("en");
  control("timeline").max = variant.frames.length - 1;
  control("end").textContent = last === "1,000,000" ? "To a million" : "To the end";
  const further = last === lastExplained() ? "" : `, and some up to ${last}`;
  control("extent").textContent = `This page holds every event up to ${lastExplained()}${further}.`;
  run++;
  act(() => {
    player.goToEvent(before ? before.frame.event : recording.start);
    if (before?.isPlaying) player.toggle();
  });
}

const actions = {
  play: () => player.toggle(),
  explain: () => explain(true),
  back: () => player.back(),
  step: () => player.goTo(player.place + 1),
  end: () => player.goTo(Infinity),
  reset() {
    run++;
    for (const side of sides) side.selected = null;
    player.goTo(0);
  },
};
const explainOnePart = () => explain(false);
const keys = {
  ...{ " ": actions.play, b: actions.play, ".": actions.play, f: actions.end, r: actions.reset },
  ...{ ArrowRight: actions.step, ArrowLeft: actions.back, PageUp: actions.back },
  ...{ PageDown: explainOnePart, e: explainOnePart },
};
for (const [id, action] of Object.entries(actions)) control(id).onclick = () => act(action);
buttons.forEach((button, number) => (button.onclick = () => choose(number)));
for (const speed of recording.speeds) {
  control("speed").add(new Option(`${speed.toLocaleString("en")} a second`, speed, false, speed === recording.speed));
}
control("speed").onchange = ({ target }) => act(() => (player.speed = Number(target.value)));
control("timeline").oninput = ({ target }) => act(() => player.goTo(Number(target.value)));
control("timeline").onpointerup = ({ target }) => target.blur();
control("event").onkeydown = ({ key, target }) => key === "Enter" && target.blur();
control("event").oninput = ({ target }) => {
  target.onblur = () => {
    target.onblur = null;
    act(() => goToEvent(target.value));
  };
};
listenForKeys(Object.keys(keys), (key) => act(keys[key]));
choose(recording.opening);
