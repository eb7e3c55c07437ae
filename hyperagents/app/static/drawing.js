// Helpers that the widgets share. Python joins the files into one module.

const INK = "#1b2430";
const MUTED = "#55606e";
const FOCUS = "#c2185b";

function element(tag, className, parent, text) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (text !== undefined) made.textContent = text;
  parent.append(made);
  return made;
}

const ARRAYS = { Uint8: Uint8Array, Int32: Int32Array, Float32: Float32Array, Float64: Float64Array };

// The data of `for_browser`, with its arrays. Their bytes arrive in views that may not be aligned.
function unpacked(value) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return typeof value[0] === "object" ? value.map(unpacked) : value;
  if (value.array) {
    const { buffer, byteOffset, byteLength } = value.bytes;
    return new ARRAYS[value.array](buffer.slice(byteOffset, byteOffset + byteLength));
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpacked(item)]));
}

// A timer may fire while the tab is being left.
function sendIfConnected(model, message) {
  try {
    model.send(message);
  } catch (error) {
    console.debug(error);
  }
}

// Matches the canvas to its place on the screen, and returns a blank context in CSS pixels.
function blank(canvas, box) {
  const ratio = window.devicePixelRatio || 1;
  const [width, height] = [Math.round(box.width * ratio), Math.round(box.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha: false });
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.globalAlpha = 1;
  context.fillStyle = "#fff";
  context.fillRect(0, 0, box.width + 1, box.height + 1);
  return context;
}

// Keeps {width, height, em} up to date, so that drawing never has to ask for a page layout.
function watchBox(target, changed) {
  const box = { width: 0, height: 0, em: 14 };
  const observer = new ResizeObserver(([{ contentRect }]) => {
    box.width = contentRect.width;
    box.height = contentRect.height;
    box.em = parseFloat(getComputedStyle(target).fontSize) || 14;
    changed();
  });
  observer.observe(target);
  box.stop = () => observer.disconnect();
  return box;
}

function font(size, weight = 400) {
  return `${weight} ${size}px system-ui, sans-serif`;
}

function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}
