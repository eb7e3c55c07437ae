// Passes on what only the browser has: its frames, its keys and its address bar.

const TICK_MS = 90;

function render({ model }) {
  let [lastTick, isWaiting] = [0, false];

  // Asking for the next tick from an animation frame keeps the server from running ahead.
  function tick() {
    if (isWaiting) return;
    isWaiting = true;
    const send = () => {
      [lastTick, isWaiting] = [performance.now(), false];
      model.send({ type: "tick", beat: model.get("beat") });
    };
    setTimeout(() => requestAnimationFrame(send), lastTick + TICK_MS - performance.now());
  }

  function press(event) {
    const isTyping = event.target.closest?.("input, select");
    const isOnButton = event.key === " " && event.target.matches?.("button:focus-visible");
    const isClicker = event.key.startsWith("Page");
    if (event.ctrlKey || event.metaKey || event.altKey || isOnButton || (isTyping && !isClicker)) return;
    if (!model.get("shortcuts").includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ type: "key", key: event.key });
  }

  // After a click, Space should play and pause, and not press the same button again.
  function release(event) {
    if (event.detail && !event.target.closest("select, input")) document.activeElement?.blur();
  }

  const showQuery = () => history.replaceState(history.state, "", `?${model.get("query")}`);
  let queryTimer;
  model.on("change:query", () => {
    clearTimeout(queryTimer);
    queryTimer = setTimeout(showQuery, 100);
  });
  model.on("change:beat", tick);
  const listening = new AbortController();
  window.addEventListener("keydown", press, { capture: true, signal: listening.signal });
  window.addEventListener("click", release, { capture: true, signal: listening.signal });
  showQuery();
  tick();
  return () => listening.abort();
}

export default { render };
