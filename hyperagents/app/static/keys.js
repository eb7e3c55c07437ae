// The page's shortcuts. They leave alone what is typed into a control, and wait during a dialog.

function listenForKeys(shortcuts, pressed) {
  function press(event) {
    const dialog = document.querySelector(".ha-dialog");
    if (event.key === "Escape") {
      for (const button of (dialog ?? document).querySelectorAll(".ha-close")) button.click();
      return;
    }
    if (dialog) return event.key === "Tab" && keepFocusIn(dialog, event);
    const isTyping = event.target.closest?.("input, select");
    const isOnButton = event.key === " " && event.target.matches?.(":is(button, summary):focus-visible");
    const isClicker = event.key.startsWith("Page");
    if (event.ctrlKey || event.metaKey || event.altKey || isOnButton || (isTyping && !isClicker)) return;
    if (!shortcuts.includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    pressed(event.key);
  }

  // After a click, Space should play and pause, and not press the same button again.
  function release(event) {
    if (event.detail && !event.target.closest("select, input")) document.activeElement?.blur();
  }

  const listening = new AbortController();
  window.addEventListener("keydown", press, { capture: true, signal: listening.signal });
  window.addEventListener("click", release, { capture: true, signal: listening.signal });
  return () => listening.abort();
}

function keepFocusIn(dialog, event) {
  const controls = [...dialog.querySelectorAll("button:enabled, select, input")];
  const [from, to] = event.shiftKey ? [controls[0], controls.at(-1)] : [controls.at(-1), controls[0]];
  if (document.activeElement !== from && dialog.contains(document.activeElement)) return;
  event.preventDefault();
  to.focus();
}
