// Passes on what only the browser has: its frames, its keys and its address bar.

const TICK_MS = 90;
const ADDRESS_MS = 350; // Safari allows a hundred changes of the address in half a minute

function renderBrowser({ model }) {
  let [lastTick, isWaiting] = [0, false];

  // Asking for the next tick from an animation frame keeps the server from running ahead.
  function tick() {
    if (isWaiting) return;
    isWaiting = true;
    const send = () => {
      [lastTick, isWaiting] = [performance.now(), false];
      sendIfConnected(model, { type: "tick", beat: model.get("beat") });
    };
    setTimeout(() => requestAnimationFrame(send), lastTick + TICK_MS - performance.now());
  }

  let addressTimer;
  function showAddress() {
    const search = `?${model.get("query")}`;
    if (addressTimer || search === "?" || location.search === search) return;
    history.replaceState(history.state, "", search);
    addressTimer = setTimeout(() => {
      addressTimer = undefined;
      if (search !== `?${model.get("query")}`) showAddress();
    }, ADDRESS_MS);
  }

  model.on("change:query", showAddress);
  model.on("change:beat", tick);
  showAddress();
  tick();
  return listenForKeys(model.get("shortcuts"), (key) => model.send({ type: "key", key }));
}
